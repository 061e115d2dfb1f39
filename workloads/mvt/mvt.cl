/* For both-ways.cl: the two products are independent, and are added to their results. */
#define WEIGHT(given, product) (given)
#define ADDS 1
