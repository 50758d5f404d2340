/* A function in the place of the C library's. It is weak, so the user's own wins, and hidden, so shared libraries keep theirs. */
#define TEXT(name) #name
#define LABEL(prefix, name) __asm__(TEXT(prefix) #name)
#define STAND_IN(type, name, parameters) \
  __attribute__((weak, visibility("hidden"))) type lw_##name parameters LABEL(__USER_LABEL_PREFIX__, name); \
  type lw_##name parameters
