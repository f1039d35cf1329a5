namespace geometry {
struct Base {
    int id;
};
template <typename T, int N> class Shape : public Base {
    T sides[N];

  public:
    static const int limit = 9;
    T first() const { return sides[0]; }
};
enum class Kind : unsigned char { Flat = 1, Solid = 200 };
} // namespace geometry

union Bits {
    float real;
    unsigned whole;
};

int measure(geometry::Shape<float, 3> &shape, geometry::Kind kind, int geometry::Base::*field, const void *raw) {
    Bits bits;
    auto read = [&](int offset) { return shape.*field + offset; };
    bits.real = shape.first();
    return read(bits.whole) + (int)kind;
}
