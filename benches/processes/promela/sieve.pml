/* The sieve of Eratosthenes as a pipeline of N stages. The twin of src/sieve.rs. */
#define N 3
#define LAST (10 * N)

chan pipe[N + 1] = [2] of { byte };

active [N] proctype stage() {
    chan input = pipe[_pid];
    chan output = pipe[_pid + 1];
    xr input;
    xs output;
    byte prime, number;

    input?prime;
end:
    do
    :: input?number;
       if
       :: d_step { number % prime == 0 -> number = 0 }
       :: else -> output!number; number = 0
       fi
    od
}

active proctype source() {
    chan output = pipe[0];
    xs output;
    byte next = 2;

end:
    do
    :: next <= LAST -> output!next; next++
    od
}

active proctype sink() {
    chan input = pipe[N];
    xr input;
    byte latest, number;

end:
    do
    :: input?number;
       d_step { assert(number > latest); latest = number; number = 0 }
    od
}
