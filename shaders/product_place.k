// Which tile of which matrix this group computes. Neighbouring groups share their rows, which then
// come from the cache.
idx group = idx(GROUP);
if (group >= ${groups}) return;
idx tile = group % ${tiles};
idx batch = group / ${tiles} / ${blocks};
idx first_row = group / ${tiles} % ${blocks} * ${tile_rows};
