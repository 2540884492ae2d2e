namespace physics {
double gravity = 10;
#pragma acc declare copyin(gravity)

#pragma acc routine seq
double weight(double mass, bool is_doubled) {
    return mass * gravity * (is_doubled ? 2 : 1);
}
} // namespace physics
