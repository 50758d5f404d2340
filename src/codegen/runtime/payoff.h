/*
 * Whether threads pay for a short phase, found by trying both ways.
 *
 * That depends on what no compiler knows: whether the workers sleep, whose cache holds the data, how far apart the cores
 * are, and what else runs. So each team has a record for each magnitude of its trip count. It starts on threads. After a
 * while its phases are timed for one window, run the other way for two, of which the second counts, and the faster way
 * stays. The time to the next trial grows while the outcome is the same. A long phase always gets its threads.
 *
 *     shared ... shared | timed | alone, alone timed | alone ...... alone | timed | shared, shared timed | alone ...
 */
#pragma once
#include "local.h"

/* In microseconds of phases: a window, which outlasts a worker's waking, and the most work of a phase that is tried alone. */
enum { window_time = 200, longest_tried = 1000 };
/* The windows from one trial to the next, for each thread, since a trial may lose all but one thread's share. */
enum { least_stay = 16, most_stay = 256 };
enum { staying, timing_usual, warming_other, timing_other };
enum { record_count = 128, most_phases = 4096, most_trips = 1 << 30 };

typedef struct {
  long long trips;
  int time, phases;
} time_window;

typedef struct {
  __UINTPTR_TYPE__ team;
  int is_taken, wait;
  short magnitude, size, stay;
  char stage, prefers_alone, gains_little;
  time_window usual, latest;
} __attribute__((__aligned__(64))) team_record;

/* Null while another call has it. A fork or a jump may leave it so, and its phases then keep their threads. */
local team_record *take_record(__UINTPTR_TYPE__ team, long long trip_count, int size) {
  static team_record records[record_count];
  const int magnitude = 64 - __builtin_clzll((unsigned long long)trip_count);
  team_record *const record = &records[(team / 16 % 8191 * 37 + (unsigned)magnitude) % record_count];
  if (__atomic_load_n(&record->is_taken, __ATOMIC_RELAXED) || __atomic_exchange_n(&record->is_taken, 1, __ATOMIC_ACQUIRE)) return 0;
  if (record->team == team && record->magnitude == magnitude && record->size == size) return record;
  const time_window one_phase = {0, 0, 1};
  record->team = team, record->magnitude = (short)magnitude, record->size = (short)size, record->usual = one_phase;
  record->stage = staying, record->prefers_alone = record->gains_little = 0, record->stay = least_stay, record->wait = least_stay * size;
  return record;
}

local int runs_alone(const team_record *record) { return record->prefers_alone != (record->stage >= warming_other); }

local void settle(team_record *record, int prefers_alone, long long stay) {
  const int size = record->size < 1024 ? record->size : 1024;
  record->stage = staying, record->prefers_alone = (char)prefers_alone;
  record->stay = (short)(stay < least_stay ? least_stay : stay < most_stay ? stay : (long long)most_stay);
  record->wait = record->stay * size * record->usual.phases;
}

/* A tie goes to the caller alone, who leaves the other processors free. */
local void end_trial(team_record *record) {
  const time_window alone = record->prefers_alone ? record->usual : record->latest;
  const time_window team = record->prefers_alone ? record->latest : record->usual;
  const int prefers_alone = alone.time * team.trips <= team.time * alone.trips;
  record->usual = prefers_alone ? alone : team;
  settle(record, prefers_alone, prefers_alone == record->prefers_alone ? 4 * record->stay : 0);
}

local void note_phase(team_record *record, long long trip_count, long long time) {
  const time_window empty = {0, 0, 0};
  const int is_alone = runs_alone(record);
  if (time < 0) return;
  if (is_alone && time > 2 * longest_tried) settle(record, 0, time / window_time);
  else if (record->stage == staying) {
    /* The first trial of phases that may take less than a waking comes soon, and costs little. */
    record->wait -= record->usual.trips == 0 && time < window_time / 4 ? 4 * record->size : 1;
    if (record->wait <= 0) record->stage = timing_usual, record->latest = empty;
  } else if (!is_alone && !record->prefers_alone && time > longest_tried / record->size) settle(record, 0, 0);
  else {
    record->latest.trips += trip_count < most_trips ? trip_count : (long long)most_trips;
    record->latest.time += time < 4 * longest_tried ? (int)time : 4 * longest_tried;
    if (++record->latest.phases < most_phases && record->latest.time < window_time) return;
    if (record->stage == timing_usual) record->usual = record->latest;
    if (record->stage == timing_other) end_trial(record);
    else record->stage++, record->latest = empty;
  }
}

local void give_back_record(team_record *record) { __atomic_store_n(&record->is_taken, 0, __ATOMIC_RELEASE); }
