/* How many of a warp's lanes share a row: the fewest that leave each at most three packs. */
static inline int team_size(const struct shape *shape)
{
	const long pieces = shape->unpacked ? shape->width : DIVIDE_UP(shape->width, PACK);
	int team = 1;
	while (team < 32 && 3L * team < pieces)
		team *= 2;
	return team;
}
