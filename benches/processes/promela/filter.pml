/* Peterson's filter lock for N threads. The twin of src/filter.rs. */
#define N 3

byte levels[N];
byte victims[N];
byte inside;

active [N] proctype thread() {
    byte level = 1, other;

    do
    :: level < N ->
       levels[_pid] = level;
       victims[level] = _pid;
       do
       :: other < N ->
          d_step { (other == _pid || levels[other] < level || victims[level] != _pid) -> other++ }
       :: d_step { other == N -> other = 0; level++ }; break
       od
    :: d_step { level == N -> level = 1 };
       d_step { inside++; assert(inside == 1) };
       inside--;
       levels[_pid] = 0
    od
}
