/* All that the generated half of the driver sees. It follows the user's file, so it includes no header. */
int lwv_next_pass(void);
int lwv_start(void);
void lwv_stop(void);
long long lwv_number(int);
void *lwv_pointer(const volatile void *, long long, long long, long long);
void lwv_integer(const volatile void *, int, long long, const char *);
void lwv_cell(const volatile void *, char, int, const char *, int, const long long *);
void lwv_drive(int);
