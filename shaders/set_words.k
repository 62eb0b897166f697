// Changes a few words in the order of a queue. src/runtime/set_words.h explains the actions, and
// read_back.h the slots. But for a copy, one thread does it, so that each index into the arguments is
// a constant.
ARGUMENTS(u64 target; u64 source; i32 action; i32 count; u32 words[${words}];)

// Each action is a bit. Numbers would make a jump table, whose entry is one more load to wait for.
#define IS(bit) ((P.action & bit) != 0)

KERNEL(${threads}) {
  if (IS(${copy})) {
    i32 vector = i32(GROUP) * ${threads} + i32(THREAD);
    u64 at = u64(vector) * u64(16);
    if (vector < P.count) u32x4_p(P.target + at).v[0] = u32x4_p(P.source + at).v[0];
    return;
  }
  if (THREAD != 0) return;
  u32_p target = u32_p(P.target);
  u32_p source = u32_p(P.source);
  if (IS(${write})) {
    UNROLL for (i32 i = 0; i < ${words}; ++i) {
      if (i < P.count) target.v[i] = P.words[i];
    }
  } else if (IS(${increment})) {
    target.v[0] = target.v[0] + 1u;
  } else if (IS(${fetch})) {
    i32 slot = ${slot_words} * (1 + i32(source.v[0]));
    for (i32 i = 0; i < P.count; ++i) target.v[i] = source.v[slot + 2 * ${fault_words} + i];
  } else if (IS(${post})) {
    u32 current = target.v[0];
    i32 slot = ${slot_words} * (1 + i32(current));
    for (i32 i = 0; i < P.count; ++i) {
      u32 fault = source.v[i];
      target.v[slot + i] = fault;
      if (fault != 0xFFFFFFFFu) target.v[slot + ${fault_words} + i] = fault;
    }
    target.v[0] = current + 1u < P.words[0] ? current + 1u : 0u;
    target.v[1] = target.v[1] + 1u;
  } else if (IS(${advance})) {
    if (target.v[1] != P.words[0]) target.v[0] = P.words[2];
    target.v[1] = P.words[1];
    source.v[0] = target.v[0];
  } else if (IS(${inherit})) {
    if (source.v[0] < target.v[0]) target.v[0] = source.v[0];
  } else if (IS(${spoil}) && source.v[0] != 0xFFFFFFFFu) {
    target.v[0] = P.words[0];
  }
}
