/* Dining philosophers, who each take the lower of their forks first. The twin of src/philosophers.rs. */
#define N 3

bool taken[N];

active [N] proctype philosopher() {
    byte low = (_pid == N - 1 -> 0 : _pid);
    byte high = (_pid == N - 1 -> _pid : _pid + 1);

    do
    :: skip; /* thinks */
       atomic { !taken[low] -> taken[low] = true };
       atomic { !taken[high] -> taken[high] = true };
       taken[high] = false;
       taken[low] = false
    od
}
