#include "frame_codec.h"

#include <algorithm>
#include <cmath>

#include "pileup/physics/cars.h"
#include "pileup/physics/props.h"
#include "varint.h"

namespace pileup::replay {
namespace {

constexpr std::size_t kMaxFrameTicks = 1024;

/// A real number is stored in whole steps, within a limit either side of 0.
struct Scale {
  double steps_per_unit;
  double limit;
};
constexpr Scale kPlaceScale{1000, kWorldLimit};
constexpr Scale kOffsetScale{500, 100};
constexpr Scale kSpeedScale{32, 10'000};
constexpr Scale kUnitScale{8192, 1};
constexpr Scale kShareScale{127, 1};

/// Writes each cell as its difference from the cell that it replaces, and zeros as runs.
class CellWriter {
 public:
  static constexpr bool kReads = false;
  CellWriter(std::vector<std::uint32_t>& table, std::string& out) : table_(table), out_(out) {}

  void whole(std::uint32_t value) {
    if (at_ == table_.size()) table_.push_back(0);
    const std::uint32_t change = value - table_[at_];
    table_[at_++] = value;
    if (change == 0) {
      ++zeros_;
      return;
    }
    end_row();
    put_varint(change << 1 ^ (0 - (change >> 31)), out_);
  }
  void flag(bool value) { whole(value ? 1 : 0); }
  void real(double value, Scale scale) {
    const double bounded = std::isnan(value) ? 0 : std::clamp(value, -scale.limit, scale.limit);
    whole(static_cast<std::uint32_t>(std::lrint(bounded * scale.steps_per_unit)));
  }
  void end_row() {
    if (zeros_ == 0) return;
    put_varint(0, out_);
    put_varint(zeros_ - 1, out_);
    zeros_ = 0;
  }

 private:
  std::vector<std::uint32_t>& table_;
  std::string& out_;
  std::size_t at_ = 0;
  std::size_t zeros_ = 0;
};

class CellReader {
 public:
  static constexpr bool kReads = true;
  CellReader(std::vector<std::uint32_t>& table, std::string_view& rest)
      : table_(table), rest_(rest) {}

  void whole(std::uint32_t& value) {
    if (at_ == table_.size()) table_.push_back(0);
    if (zeros_ > 0) {
      --zeros_;
    } else if (const auto code = static_cast<std::uint32_t>(take_varint(rest_, ~0U)); code == 0) {
      zeros_ = take_varint(rest_);
    } else {
      table_[at_] += code >> 1 ^ (0 - (code & 1));
    }
    value = table_[at_++];
  }
  void flag(bool& value) {
    std::uint32_t cell = 0;
    whole(cell);
    value = cell != 0;
  }
  template <class Real>
  void real(Real& value, Scale scale) {
    std::uint32_t cell = 0;
    whole(cell);
    value = static_cast<Real>(std::clamp(static_cast<std::int32_t>(cell) / scale.steps_per_unit,
                                         -scale.limit, scale.limit));
  }
  void end_row() const {
    if (zeros_ > 0) throw InputError("a row is too long");
  }

 private:
  std::vector<std::uint32_t>& table_;
  std::string_view& rest_;
  std::size_t at_ = 0;
  std::uint64_t zeros_ = 0;
};

// Each layout below serves both writing and reading.

void lay_out_id(auto& cells, auto& id) {
  cells.whole(id.index);
  cells.whole(id.generation);
}

void lay_out_xyz(auto& cells, auto& vector, Scale scale) {
  cells.real(vector.x, scale);
  cells.real(vector.y, scale);
  cells.real(vector.z, scale);
}

template <class Cells>
void lay_out_motion(Cells& cells, auto& body) {
  lay_out_xyz(cells, body.pose.position, kPlaceScale);
  lay_out_xyz(cells, body.pose.rotation, kUnitScale);
  cells.real(body.pose.rotation.w, kUnitScale);
  if constexpr (Cells::kReads) body.pose.rotation = normalised(body.pose.rotation);
  lay_out_xyz(cells, body.velocity, kSpeedScale);
}

constexpr auto kCarLayout = [](auto& cells, auto& car) {
  lay_out_motion(cells, car);
  cells.real(car.controls.throttle, kShareScale);
  cells.real(car.controls.steer, kShareScale);
  cells.real(car.controls.brake, kShareScale);
  cells.flag(car.controls.handbrake);
  for (auto& point : car.shape) lay_out_xyz(cells, point, kOffsetScale);
  for (auto& dent : car.dents) lay_out_xyz(cells, dent, kOffsetScale);
  cells.real(car.damage, kShareScale);
  lay_out_id(cells, car.id);
  cells.whole(car.owner);
  cells.whole(car.spec);
  cells.whole(car.resets);
  cells.flag(car.ghost);
  cells.flag(car.pulling);
  lay_out_id(cells, car.selected);
};

constexpr auto kPropLayout = [](auto& cells, auto& prop) {
  lay_out_motion(cells, prop);
  lay_out_id(cells, prop.id);
  cells.flag(prop.ball);
};

constexpr auto kImpactLayout = [](auto& cells, auto& impact) {
  lay_out_xyz(cells, impact.position, kPlaceScale);
  lay_out_xyz(cells, impact.normal, kShareScale);
  cells.real(impact.speed, kSpeedScale);
  for (auto* body : {&impact.a, &impact.b}) {
    lay_out_id(cells, body->car);
    lay_out_id(cells, body->prop);
  }
};

template <class Row>
void put_table(const std::vector<Row>& rows, auto layout, std::vector<std::uint32_t>& table,
               std::string& out) {
  put_varint(rows.size(), out);
  CellWriter cells(table, out);
  for (const Row& row : rows) {
    layout(cells, row);
    cells.end_row();
  }
}

template <class Row>
void take_table(std::string_view& rest, std::size_t most, auto layout,
                std::vector<std::uint32_t>& table, std::vector<Row>& rows) {
  rows.resize(take_varint(rest, std::min(most, rest.size() / 2)));
  CellReader cells(table, rest);
  for (Row& row : rows) {
    layout(cells, row);
    cells.end_row();
  }
}

template <class Row>
void check_ids(const std::vector<Row>& rows, std::size_t limit) {
  std::uint32_t least = 0;
  for (const Row& row : rows) {
    if (!row.id || row.id.index < least || row.id.index >= limit)
      throw InputError("bodies are out of order");
    least = row.id.index + 1;
  }
}

}  // namespace

void FrameCodec::encode(const Frame& frame, std::string& out) {
  if (frame.cars.size() > kMaxFrameCars || frame.events.size() > kMaxFrameEvents)
    throw InputError("the world is too large to record");
  put_varint(frame.hashes.size(), out);
  for (const std::uint64_t hash : frame.hashes) put_fixed(hash, 8, out);
  put_sized(frame.journals.bytes(), out);
  put_varint(frame.sampled ? 1 : 0, out);
  put_varint(frame.events.size(), out);
  std::string message;
  for (const wire::ServerEvent& event : frame.events) {
    message.clear();
    wire::append(event, message);
    put_sized(message, out);
  }
  put_table(frame.cars, kCarLayout, cars_, out);
  put_table(frame.props, kPropLayout, props_, out);
  put_table(frame.impacts, kImpactLayout, impacts_, out);
}

void FrameCodec::decode(std::string_view& rest, Frame& frame) {
  frame.clear();
  frame.hashes.resize(take_varint(rest, kMaxFrameTicks));
  if (frame.hashes.empty()) throw InputError("a frame has no ticks");
  for (std::uint64_t& hash : frame.hashes) hash = take_fixed(rest, 8);
  frame.journals = Journals(std::string(take_sized(rest)));
  frame.sampled = take_varint(rest, 1) == 1;
  for (std::uint64_t count = take_varint(rest, kMaxFrameEvents); count > 0; --count) {
    std::vector<wire::ServerEvent> events = wire::decode_server_message(take_sized(rest));
    if (!events.empty()) frame.events.push_back(std::move(events.front()));
  }
  take_table(rest, kMaxFrameCars, kCarLayout, cars_, frame.cars);
  take_table(rest, kMaxProps, kPropLayout, props_, frame.props);
  take_table(rest, kMaxFrameImpacts, kImpactLayout, impacts_, frame.impacts);
  check_ids(frame.cars, kMaxCars);
  check_ids(frame.props, kMaxProps);
}

}  // namespace pileup::replay
