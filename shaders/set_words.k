// Writes a few words in the order of a queue: its own arguments or, with a count of 0, the one word at
// `source`. One thread does, so that each index into the push constants is a constant.
ARGUMENTS(u64 target; u64 source; i32 count; u32 words[${words}];)

KERNEL(1) {
  if (P.count == 0) u32_p(P.target).v[0] = u32_p(P.source).v[0];
  UNROLL for (i32 i = 0; i < ${words}; ++i) {
    if (i < P.count) u32_p(P.target).v[i] = P.words[i];
  }
}
