/* For both-ways.cl: a row's weight is its own product with x. */
#define WEIGHT(given, product) (product)
#define ADDS 0
