/* Clang warns where it cannot follow a loop hint, at whichever function the loop was inlined into. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#endif
