/** Identifiers that C, its compilers or its library may have given a meaning, even where a file never spells them. */

function words(text: string): string[] {
  return text.trim().split(/\s+/);
}

const KEYWORDS = words(`
  alignas alignof asm auto bool break case char const constexpr continue default do double else enum extern false float
  for goto if inline int long nullptr register restrict return short signed sizeof static static_assert struct switch
  thread_local true typedef typeof typeof_unqual union unsigned void volatile while`);

const MACROS = words(`
  I NULL EOF NAN INFINITY HUGE HUGE_VAL HUGE_VALF HUGE_VALL BUFSIZ EDOM ERANGE EILSEQ EIO EINVAL ENOMEM MIN MAX
  complex imaginary noreturn errno stdin stdout stderr assert offsetof signgam math_errhandling linux unix i386 sun mips
  and and_eq bitand bitor compl not not_eq or or_eq xor xor_eq major minor near far pixel defined`);

/** Each also with the suffixes `f` and `l`. */
const MATH = words(`
  acos acosh asin asinh atan atan2 atanh cabs carg cbrt ceil cimag conj copysign cos cosh cproj creal cexp clog cpow
  csqrt csin ccos ctan drem erf erfc exp exp10 exp2 expm1 fabs fdim finite floor fma fmax fmin fmod frexp gamma hypot
  ilogb isinf isnan j0 j1 jn ldexp lgamma llrint llround log log10 log1p log2 logb lrint lround modf nan nearbyint
  nextafter nexttoward pow pow10 remainder remquo rint round roundeven scalb scalbln scalbn signbit significand sin
  sincos sinh sqrt tan tanh tgamma trunc y0 y1 yn`);

const FUNCTIONS = words(`
  abort abs aligned_alloc alloca bcmp bcopy bzero calloc exit ffs fork fprintf fputc fputs free fscanf fwrite index
  isalnum isalpha isdigit isfinite islower isspace isupper labs llabs main malloc memchr memcmp memcpy memmove memset
  printf putc putchar puts realloc rindex scanf snprintf sprintf sscanf strcat strchr strcmp strcpy strdup strlen
  strncat strncmp strncpy strrchr strstr tolower toupper`);

const RESERVED: ReadonlySet<string> = new Set([
  ...KEYWORDS,
  ...MACROS,
  ...FUNCTIONS,
  ...MATH.flatMap((name) => [name, `${name}f`, `${name}l`]),
]);

const RESERVED_PATTERN =
  /^(__|_[A-Z]|omp_)|^M_(E|PI|PI_[24]|[12]_PI|LN\d+|LOG\d+E|SQRT2|SQRT1_2|2_SQRTPI)$|^(U?(INT\d*|LONG|LLONG|CHAR|SHRT)|FLT|L?DBL|SIZE|RAND)_(MIN|MAX|BIT|EPSILON)$/;

export function isReservedInC(identifier: string): boolean {
  return RESERVED.has(identifier) || RESERVED_PATTERN.test(identifier);
}

export function isKeywordOfC(identifier: string): boolean {
  return KEYWORDS.includes(identifier);
}
