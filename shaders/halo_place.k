// Which tile of which image has this `number`. Neighbouring numbers share their pixels.
idx place[5];
${place}
Place found;
found.batch = place[0];
found.image = place[1];
found.y = place[2] * HEIGHT;
found.x = place[3] * WIDTH;
found.tile = place[4];
