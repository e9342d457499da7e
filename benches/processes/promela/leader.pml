/* Leader election on a ring, by Dolev, Klawe and Rodeh. The twin of src/leader.rs. */
#define N 3
#define ELECTED 0

chan inbox[N] = [4] of { byte };
byte leaders;

active [N] proctype node() {
    chan left = inbox[_pid];
    chan right = inbox[(_pid + 1) % N];
    xr left;
    xs right;
    byte own = (_pid % 2 == 0 -> _pid / 2 + 1 : N - _pid / 2);
    byte first, second;

    do
    :: right!own;
       left?first;
       if
       :: d_step { first == own -> own = 0; first = 0 }; break
       :: else ->
          right!first;
          left?second;
          if
          :: d_step { first > own && first > second -> own = first; first = 0; second = 0 }
          :: d_step { first <= own || first <= second -> own = 0; first = 0; second = 0 }; goto relay
          fi
       fi
    od;
    atomic { leaders++; assert(leaders == 1) };
    right!ELECTED;
    left?ELECTED;
    goto end;

relay:
    do
    :: left?first;
       right!first;
       if
       :: first == ELECTED -> break
       :: d_step { first != ELECTED -> first = 0 }
       fi
    od;

end:
    false
}
