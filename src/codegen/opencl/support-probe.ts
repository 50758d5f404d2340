/**
 * Reads cells that may not exist, because data decide whether the source reads them. Linux copies each page for us, and
 * reports one that is not readable instead of raising a signal. The source cannot have used such a page either, so
 * its cells may hold anything. On other systems the job fails, and the original loops run.
 */
import type { Definition } from "../c/support.js";
import { JOB } from "./support-job.js";

export const PROBE: Definition = {
  name: "cl_probe",
  needs: [JOB],
  text: `
/* A copy of the last page that was asked for. No system has smaller pages. */
typedef struct { __UINTPTR_TYPE__ $start; char $bytes[4096]; } $cl_probe;
#ifdef __linux__
extern long $cl_readv(int, const void *, unsigned long, const void *, unsigned long, unsigned long) $cl_symbol("process_vm_readv");
#else
#define $cl_readv($process, $to, $to_count, $from, $from_count, $flags) ((void)($to), (void)($from), -1)
#endif
FUNCTION int $cl_fetch($cl_probe *$probe, __UINTPTR_TYPE__ $start) {
  const __UINTPTR_TYPE__ $to[2] = {(__UINTPTR_TYPE__)$probe->$bytes, 4096}, $from[2] = {$start, 4096};
  $probe->$start = $start;
  return $cl_readv($cl_getpid(), $to, 1, $from, 1, 0) == 4096;
}
FUNCTION void $cl_peek($cl_job *$job, $cl_probe *$probe, void *$cell, __UINTPTR_TYPE__ $address, unsigned $size) {
  unsigned $at;
  for ($at = 0; $at < $size && $cl_ok($job); $at++, $address++) {
    const __UINTPTR_TYPE__ $start = $address / 4096 * 4096;
    if ($probe->$start != $start && !$cl_fetch($probe, $start)) {
      /* The job's own page exists, so a failure there is one of the call. */
      $cl_check(&$job->$fault, "process_vm_readv", $cl_fetch($probe, (__UINTPTR_TYPE__)$job / 4096 * 4096) ? 0 : -1);
      __builtin_memset($probe->$bytes, 0, sizeof $probe->$bytes), $probe->$start = $start;
    }
    ((char *)$cell)[$at] = $probe->$bytes[$address - $start];
  }
}`,
};
