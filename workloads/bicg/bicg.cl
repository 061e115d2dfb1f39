/* For both-ways.cl: the two products are independent, and replace their results. */
#define WEIGHT(given, product) (given)
#define ADDS 0
