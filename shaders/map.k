// A thread computes an item: one element, four neighbours, a pixel, or a short row.
KERNEL(${threads}) {
  idx item = idx(GROUP) * ${threads} + THREAD;
  if (item >= ${items}) return;
  ${compute}
}
