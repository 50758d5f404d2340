/* Goes before the file whose nests `tune` times. */
struct lwt_watch { int nest; long long started; };
long long lwt_now(void);
void lwt_stop(struct lwt_watch *);
