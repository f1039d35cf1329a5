// What only a host has: exceptions, wide floats, label addresses, assembly, and the debug nodes of C++.
namespace outer {
inline namespace inner {
enum class Mask : unsigned long { none = 0, all = ~0ul };

template <class T, int N> struct Row {
  T cells[N];
  unsigned bits : 3;
  static constexpr int length = N;
  virtual int at(Mask) const;
};
} // namespace inner
} // namespace outer
using namespace outer;

struct Guard {
  ~Guard();
};
int may_throw(int);

template <class T, int N> int Row<T, N>::at(Mask mask) const {
  Guard guard;
  try {
    return may_throw(cells[mask == Mask::all]);
  } catch (int thrown) {
    return thrown + length;
  }
}
template struct outer::Row<int, 3>;

long double extended = -1.25L;
__float128 quadruple = 3;
__int128 wide = -(__int128(1) << 100);

int jump(int index) {
  static void *targets[] = {&&first, &&second};
  int scratch[index];
  asm goto("" : : "r"(scratch) : : second);
  goto *targets[index];
first:
  return may_throw(1);
second:
  return 2;
}
