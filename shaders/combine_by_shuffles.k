// Leaves the combination of all threads' partial results in each, with the same bits.
for (i32 mask = SUBGROUP_SIZE / 2; mask > 0; mask /= 2) {
  ${T} other = shuffle_xor(${total}, mask);
  ${total} = ${combined};
}
if (LANE == 0) ${partial}[SUBGROUP] = ${total};
barrier();
${total} = ${partial}[0];
for (i32 i = 1; i < ${threads} / SUBGROUP_SIZE; i++) {
  ${T} other = ${partial}[i];
  ${total} = ${combined};
}
