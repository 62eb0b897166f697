// As combine_by_shuffles.k, for 64-bit types and for devices without shuffles.
${partial}[THREAD] = ${total};
barrier();
UNROLL for (i32 reach = ${threads} / 2; reach > 0; reach /= 2) {
  if (THREAD < reach) {
    ${T} other = ${partial}[THREAD + reach];
    ${total} = ${combined};
    ${partial}[THREAD] = ${total};
  }
  barrier();
}
${total} = ${partial}[0];
