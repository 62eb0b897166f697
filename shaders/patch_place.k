// Which patch of which image this group computes. Neighbouring groups share their pixels.
idx group = idx(GROUP);
if (group >= ${groups}) return;
idx place[5];
${place}
idx batch = place[0], image = place[1], first_y = place[2] * HEIGHT, first_x = place[3] * WIDTH;
idx tile = place[4];
