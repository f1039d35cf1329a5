extern "C" __SIZE_TYPE__ get_global_id(unsigned axis);

struct Shape {
  virtual ~Shape() = default;
  virtual int area() const = 0;
};

struct Square : Shape {
  int side;
  explicit Square(int side);
  int area() const override { return side * side; }
};

Square::Square(int side) : side(side) {}

struct Line : Shape {
  int area() const override { return -1; }
};

struct Negative {
  int value;
};

// Its destructor makes calls unwind through a landing pad.
struct Finally {
  int &cell;
  ~Finally() { cell += 1000; }
};

[[gnu::noinline]] static int measure(const Shape &shape, int value) {
  if (value < 0) throw Negative{value};
  return shape.area();
}

void shapes(int *values) {
  int &value = values[get_global_id(0)];
  Finally finally{value};
  Square square(value);
  Line line;
  value = measure(value % 2 ? static_cast<Shape &>(square) : line, value);
}
