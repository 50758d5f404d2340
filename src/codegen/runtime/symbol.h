/* The linker's name for a declaration. */
#pragma once

#define quoted(words) #words
#define expanded(words) quoted(words)
#define symbol(name) __asm__(expanded(__USER_LABEL_PREFIX__) name)

/* A library's function under a name of ours, also under `#pragma GCC visibility push(hidden)`. */
#define imported(name) symbol(name) __attribute__((__visibility__("default")))
