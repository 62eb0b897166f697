sum[position * 4] = sum_quad.x;
sum[position * 4 + 1] = sum_quad.y;
sum[position * 4 + 2] = sum_quad.z;
sum[position * 4 + 3] = sum_quad.w;
