namespace physics {
double gravity = 10;
#pragma acc declare copyin(gravity)

#pragma acc routine seq
double weight(double mass, bool is_doubled) {
    return mass * gravity * (is_doubled ? 2 : 1);
}

struct Vector {
    float x, y, z;
};

#pragma acc routine seq
Vector turned(Vector v) {
    return {v.y, v.z, v.x};
}
} // namespace physics
