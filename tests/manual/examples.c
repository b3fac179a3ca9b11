/* The manual's examples in C. examples.cpp calls them. */
#include "examples/api-1.inc"
