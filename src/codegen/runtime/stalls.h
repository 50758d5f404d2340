/*
 * Whether the processors are too crowded for teams that end only when all their members have.
 *
 * Such a team waits milliseconds for a member that has lost its processor, and too rarely for a window of payoff.h to
 * show it. So a thread keeps an account for all the teams that it starts: time that is lost adds to a debt, and work
 * that others did pays it off. Where the debt outgrows one stall, the thread rests: for a hundred times the excess, those
 * teams run alone that gained less than a stall costs.
 */
#pragma once
#include "payoff.h"

/* In microseconds, the most that a phase is charged: about one time slice. */
enum { stall_time = 4000, rest_factor = 100 };

typedef struct {
  long long since;
  int debt, rest;
} stall_account;

local int rests(const stall_account *account, const team_record *record, long long now) {
  return record->gains_little && now >= account->since && now - account->since < account->rest;
}

/* The work of the others counts half, since threads slow each other down. */
local void note_stall(stall_account *account, team_record *record, long long lost, long long others_work, long long now) {
  const long long charge = lost - others_work / 2;
  const long long debt = account->debt + (charge < stall_time ? charge : (long long)stall_time);
  record->gains_little = charge > -stall_time;
  account->debt = debt < 0 ? 0 : debt < stall_time ? (int)debt : (int)stall_time;
  if (debt > stall_time) account->since = now, account->rest = (int)(debt - stall_time) * rest_factor;
}
