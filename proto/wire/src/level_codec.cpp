// A pb::Level is written and read a field at a time. That spares a second copy of the mesh, and
// lets each count be checked before the next record is made.
#include "pileup/wire/level_codec.h"

#include <fmt/core.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>
#include <sodium/crypto_hash_sha256.h>
#include <zstd.h>

#include <algorithm>
#include <memory>
#include <set>

#include "convert.h"
#include "pileup/physics/cars.h"
#include "pileup/physics/error.h"

namespace pileup::wire {
namespace {

using convert::refuse;
using google::protobuf::io::CodedInputStream;
using google::protobuf::io::CodedOutputStream;
using WireFormat = google::protobuf::internal::WireFormatLite;

constexpr std::uint32_t kLevelFormat = 1;
/// Of anything but a texture or an array. Parsing can take fifty times as much.
constexpr std::size_t kMaxRecordBytes = 4 << 20;
constexpr int kLargestWindowLog = 23;

static_assert(sizeof(Position) == 24 && sizeof(Colour) == 3 && sizeof(Triangle) == 16 &&
                  sizeof(RoutePoint) == 32,
              "these travel as they lie in memory");

template <class Item>
void put_planes(const std::vector<Item>& items, char* planes) {
  const auto* bytes = reinterpret_cast<const char*>(items.data());
  for (std::size_t plane = 0; plane < sizeof(Item); ++plane) {
    for (std::size_t i = 0; i < items.size(); ++i) *planes++ = bytes[i * sizeof(Item) + plane];
  }
}

template <class Item>
void get_planes(std::string_view bytes, std::vector<Item>& items) {
  if (bytes.size() % sizeof(Item) != 0) refuse("an array of the level", "is cut short");
  items.resize(bytes.size() / sizeof(Item));
  auto* to = reinterpret_cast<char*>(items.data());
  const char* planes = bytes.data();
  for (std::size_t plane = 0; plane < sizeof(Item); ++plane) {
    for (std::size_t i = 0; i < items.size(); ++i) to[i * sizeof(Item) + plane] = *planes++;
  }
}

class LevelEncoder {
 public:
  template <class Item>
  void array(int field, const std::vector<Item>& items) {
    put_planes(items, begin_field(field, items.size() * sizeof(Item)));
  }

  void record(int field, const google::protobuf::MessageLite& message) {
    const std::size_t size = message.ByteSizeLong();
    message.SerializeToArray(begin_field(field, size), static_cast<int>(size));
  }

  template <class Message, class Items, class Fill>
  void records(int field, const Items& items, const Fill& fill) {
    for (const auto& item : items) {
      Message message;
      fill(item, &message);
      record(field, message);
    }
  }

  const std::string& bytes() const { return bytes_; }

 private:
  char* begin_field(int field, std::size_t size) {
    std::array<std::uint8_t, 16> head{};
    std::uint8_t* end = CodedOutputStream::WriteTagToArray(
        WireFormat::MakeTag(field, WireFormat::WIRETYPE_LENGTH_DELIMITED), head.data());
    end = CodedOutputStream::WriteVarint64ToArray(size, end);
    bytes_.append(head.data(), end);
    if (bytes_.size() + size > kMaxUnpackedLevelBytes) {
      refuse("the level", fmt::format("takes over {} MiB to send", kMaxUnpackedLevelBytes >> 20));
    }
    bytes_.resize(bytes_.size() + size);
    return bytes_.data() + bytes_.size() - size;
  }

  std::string bytes_;
};

void put_spawn(const Spawn& spawn, pb::Spawn* to) {
  convert::put(spawn.position, to->mutable_position());
  to->set_heading(spawn.heading);
}

Spawn get_spawn(const pb::Spawn& from) {
  return {convert::position(from.position()), from.heading()};
}

void put_material(const Material& material, pb::Material* to) {
  to->set_name(material.name);
  to->set_grip(material.grip);
  to->set_collides(material.collides);
  to->set_surface(static_cast<std::uint32_t>(material.surface));
  to->set_colour(convert::colour_code(material.colour));
  to->set_texture(material.texture);
}

Material get_material(const pb::Material& from) {
  const bool known = from.surface() <= static_cast<std::uint32_t>(Surface::kConcrete);
  return {from.name(),
          from.grip(),
          from.collides(),
          known ? static_cast<Surface>(from.surface()) : Surface::kPlain,
          convert::colour(from.colour()),
          from.texture()};
}

void put_texture(const Texture& texture, pb::Texture* to) {
  to->set_width(texture.width);
  to->set_height(texture.height);
  to->mutable_rgba()->assign(texture.rgba.begin(), texture.rgba.end());
}

Texture get_texture(const pb::Texture& from) {
  return {from.width(), from.height(), {from.rgba().begin(), from.rgba().end()}};
}

void put_model(const Model& model, pb::Model* to) {
  const auto put_array = []<class Item>(const std::vector<Item>& items, std::string* bytes) {
    bytes->resize(items.size() * sizeof(Item));
    put_planes(items, bytes->data());
  };
  to->set_name(model.name);
  put_array(model.mesh.vertices, to->mutable_vertices());
  put_array(model.mesh.uvs, to->mutable_uvs());
  put_array(model.mesh.colours, to->mutable_colours());
  put_array(model.mesh.triangles, to->mutable_triangles());
  put_array(model.distant, to->mutable_distant());
  for (std::size_t i = 0; i < model.mesh.materials.size(); ++i) {
    pb::Model::Role& role = *to->add_roles();
    put_material(model.mesh.materials[i], role.mutable_material());
    role.set_finish(static_cast<std::uint32_t>(model.roles.at(i).finish));
    if (const auto part = model.roles[i].part) role.set_part(static_cast<std::uint32_t>(*part));
  }
}

Model get_model(const pb::Model& from) {
  if (static_cast<std::size_t>(from.roles_size()) > kMaxModelMaterials)
    refuse("a model", "has too many materials");
  Model model{.name = from.name(), .mesh = {.materials = {}}};
  get_planes(from.vertices(), model.mesh.vertices);
  get_planes(from.uvs(), model.mesh.uvs);
  get_planes(from.colours(), model.mesh.colours);
  get_planes(from.triangles(), model.mesh.triangles);
  get_planes(from.distant(), model.distant);
  for (const pb::Model::Role& role : from.roles()) {
    model.mesh.materials.push_back(get_material(role.material()));
    model.roles.push_back({convert::finish(role.finish())});
    if (role.has_part()) model.roles.back().part = convert::car_part(role.part());
  }
  return model;
}

void put_checkpoint(const Checkpoint& checkpoint, pb::Checkpoint* to) {
  put_spawn({checkpoint.position, checkpoint.heading}, to->mutable_place());
  to->set_width(checkpoint.width);
}

Checkpoint get_checkpoint(const pb::Checkpoint& from) {
  const Spawn place = get_spawn(from.place());
  return {place.position, place.heading, from.width()};
}

void put_level_joint(const LevelJoint& joint, pb::Joint* to) {
  convert::put(joint.def, to);
  to->set_a(joint.a);
  to->set_b(joint.b);
}

LevelJoint get_level_joint(const pb::Joint& from) {
  return {convert::get(from), from.a(), from.b()};
}

void put_trigger(const Trigger& trigger, pb::Trigger* to) {
  const auto put_action = [](const MotorAction& action, pb::Trigger::Action* into) {
    into->set_joint(action.joint);
    into->set_speed(action.speed);
  };
  to->set_name(trigger.name);
  convert::put(trigger.pose, to->mutable_pose());
  convert::put(trigger.size, to->mutable_size());
  to->set_joint(trigger.joint);
  convert::put({trigger.range.lower, trigger.range.upper}, to->mutable_range());
  for (const MotorAction& action : trigger.on) put_action(action, to->add_on());
  for (const MotorAction& action : trigger.off) put_action(action, to->add_off());
  to->set_off_delay_s(trigger.off_delay_s);
}

Trigger get_trigger(const pb::Trigger& from) {
  if (static_cast<std::size_t>(std::max(from.on_size(), from.off_size())) > kMaxMotorActions) {
    refuse("a trigger", "has too many actions");
  }
  const std::span<const float> range = convert::numbers(from.range(), 2);
  Trigger trigger{from.name(),
                  convert::get(from.pose()),
                  convert::vector(from.size()),
                  from.joint(),
                  {range[0], range[1]}};
  for (const auto& action : from.on()) trigger.on.push_back({action.joint(), action.speed()});
  for (const auto& action : from.off()) trigger.off.push_back({action.joint(), action.speed()});
  trigger.off_delay_s = from.off_delay_s();
  return trigger;
}

void put_scripted_car(const ScriptedCar& car, pb::ScriptedCar* to) {
  to->set_name(car.name);
  to->set_spec(car.spec);
  put_spawn(car.spawn, to->mutable_spawn());
  convert::put(car.velocity, to->mutable_velocity());
  to->set_filter_self(car.filter.self);
  to->set_filter_target(car.filter.target);
  for (const ScriptStep& step : car.script) {
    pb::ScriptedCar::Step& into = *to->add_script();
    into.set_at(step.at);
    if (step.throttle) into.set_throttle(*step.throttle);
    if (step.steer) into.set_steer(*step.steer);
    if (step.brake) into.set_brake(*step.brake);
    if (step.handbrake) into.set_handbrake(*step.handbrake);
    if (step.pull) into.set_pull(*step.pull);
    if (step.fire) convert::put(*step.fire, into.mutable_fire());
  }
}

ScriptedCar get_scripted_car(const pb::ScriptedCar& from) {
  ScriptedCar car{from.name(),
                  from.spec(),
                  get_spawn(from.spawn()),
                  convert::vector(from.velocity()),
                  {from.filter_self(), from.filter_target()}};
  for (const pb::ScriptedCar::Step& given : from.script()) {
    ScriptStep& step = car.script.emplace_back();
    step.at = given.at();
    if (given.has_throttle()) step.throttle = given.throttle();
    if (given.has_steer()) step.steer = given.steer();
    if (given.has_brake()) step.brake = given.brake();
    if (given.has_handbrake()) step.handbrake = given.handbrake();
    if (given.has_pull()) step.pull = given.pull();
    if (given.fire_size() != 0) step.fire = convert::vector(given.fire());
  }
  return car;
}

/// See `later_joints` in level.proto.
void write_joints_and_triggers(const Level& level, LevelEncoder& out) {
  std::set<std::string_view> not_props{""};
  for (const ScriptedCar& car : level.cars) not_props.insert(car.name);
  const auto later = std::ranges::find_if(level.joints, [&](const LevelJoint& joint) {
    return not_props.contains(joint.a) && not_props.contains(joint.b);
  });
  out.records<pb::Joint>(pb::Level::kJointsFieldNumber, std::span(level.joints.begin(), later),
                         put_level_joint);
  out.records<pb::Joint>(pb::Level::kLaterJointsFieldNumber, std::span(later, level.joints.end()),
                         put_level_joint);
  out.records<pb::Trigger>(later == level.joints.end() ? pb::Level::kTriggersFieldNumber
                                                       : pb::Level::kLaterTriggersFieldNumber,
                           level.triggers, put_trigger);
}

void write_level(const Level& level, LevelEncoder& out) {
  const auto put_shared = [](const auto& item, auto* to) { convert::put(item, to); };
  pb::Level::Header header;
  header.set_format(kLevelFormat);
  header.set_name(level.name);
  header.set_mode(level.mode);
  header.set_route_closed(level.route.closed);
  header.set_route_races_only(level.route.races_only);
  header.set_restore_after_s(level.restore_after_s);
  out.record(pb::Level::kHeaderFieldNumber, header);
  out.array(pb::Level::kVerticesFieldNumber, level.mesh.vertices);
  out.array(pb::Level::kUvsFieldNumber, level.mesh.uvs);
  out.array(pb::Level::kColoursFieldNumber, level.mesh.colours);
  out.array(pb::Level::kTrianglesFieldNumber, level.mesh.triangles);
  out.array(pb::Level::kRouteFieldNumber, level.route.points);
  out.records<pb::Material>(pb::Level::kMaterialsFieldNumber, level.mesh.materials, put_material);
  out.records<pb::Texture>(pb::Level::kTexturesFieldNumber, level.textures, put_texture);
  out.records<pb::Checkpoint>(pb::Level::kCheckpointsFieldNumber, level.checkpoints,
                              put_checkpoint);
  out.records<pb::Spawn>(pb::Level::kSpawnsFieldNumber, level.spawns, put_spawn);
  out.records<pb::CarSpec>(pb::Level::kSpecsFieldNumber, level.specs, put_shared);
  out.records<pb::Prop>(pb::Level::kPropsFieldNumber, level.props, put_shared);
  write_joints_and_triggers(level, out);
  out.records<pb::ScriptedCar>(pb::Level::kCarsFieldNumber, level.cars, put_scripted_car);
  out.records<pb::Model>(pb::Level::kModelsFieldNumber, level.models, put_model);
}

class LevelDecoder {
 public:
  explicit LevelDecoder(std::size_t max_bytes) : steps_left_(max_bytes / sizeof(ScriptStep)) {
    level_.specs.clear();
    level_.mesh.materials.clear();
  }

  void field(int number, std::string_view bytes) {
    const auto shared = [](const auto& from) { return convert::get(from); };
    Mesh& mesh = level_.mesh;
    bytes_ = bytes;
    switch (number) {
      case pb::Level::kHeaderFieldNumber: return header();
      case pb::Level::kVerticesFieldNumber: return get_planes(bytes, mesh.vertices);
      case pb::Level::kUvsFieldNumber: return get_planes(bytes, mesh.uvs);
      case pb::Level::kColoursFieldNumber: return get_planes(bytes, mesh.colours);
      case pb::Level::kTrianglesFieldNumber: return get_planes(bytes, mesh.triangles);
      case pb::Level::kRouteFieldNumber: return get_planes(bytes, level_.route.points);
      case pb::Level::kMaterialsFieldNumber:
        return record<pb::Material>(mesh.materials, kMaxMaterials, get_material);
      case pb::Level::kTexturesFieldNumber:
        return record<pb::Texture>(level_.textures, kMaxTextures, get_texture, kMaxTextureBytes);
      case pb::Level::kCheckpointsFieldNumber:
        return record<pb::Checkpoint>(level_.checkpoints, kMaxCheckpoints, get_checkpoint);
      case pb::Level::kSpawnsFieldNumber:
        return record<pb::Spawn>(level_.spawns, kMaxSpawns, get_spawn);
      case pb::Level::kSpecsFieldNumber:
        return record<pb::CarSpec>(level_.specs, kMaxCarSpecs, shared);
      case pb::Level::kPropsFieldNumber:
        return record<pb::Prop>(level_.props, kMaxLevelProps, shared);
      case pb::Level::kJointsFieldNumber:
      case pb::Level::kLaterJointsFieldNumber:
        return record<pb::Joint>(level_.joints, kMaxLevelJoints, get_level_joint);
      case pb::Level::kTriggersFieldNumber:
      case pb::Level::kLaterTriggersFieldNumber:
        return record<pb::Trigger>(level_.triggers, kMaxTriggers, get_trigger);
      case pb::Level::kCarsFieldNumber: return scripted_car();
      case pb::Level::kModelsFieldNumber:
        return record<pb::Model>(level_.models, kMaxModels, get_model);
      default: return;
    }
  }

  Level finish() {
    if (!has_header_) refuse("the level", "has no header");
    validate(level_);
    return std::move(level_);
  }

 private:
  void parse(google::protobuf::MessageLite& message, std::size_t max_bytes) const {
    if (bytes_.size() > max_bytes) refuse("a part of the level", "is too large");
    if (!message.ParseFromArray(bytes_.data(), static_cast<int>(bytes_.size()))) {
      refuse("a part of the level", "is malformed");
    }
  }

  void header() {
    pb::Level::Header from;
    parse(from, kMaxRecordBytes);
    if (from.format() != kLevelFormat) {
      refuse("the level", fmt::format("has format {}, which needs a newer Pileup", from.format()));
    }
    level_.name = from.name();
    level_.mode = from.mode();
    level_.route.closed = from.route_closed();
    level_.route.races_only = from.route_races_only();
    level_.restore_after_s = from.restore_after_s();
    has_header_ = true;
  }

  template <class Message, class Item, class Get>
  void record(std::vector<Item>& items, std::size_t most, const Get& get,
              std::size_t max_bytes = kMaxRecordBytes) const {
    if (items.size() == most) refuse("a list of the level", fmt::format("has over {} items", most));
    Message from;
    parse(from, max_bytes);
    items.push_back(get(from));
  }

  /// An empty step takes two bytes to send and dozens to hold, so they have a limit of their own.
  void scripted_car() {
    record<pb::ScriptedCar>(level_.cars, kMaxScriptedCars, get_scripted_car);
    const std::size_t steps = level_.cars.back().script.size();
    if (steps > steps_left_) refuse("the level's scripts", "are too long");
    steps_left_ -= steps;
  }

  Level level_;
  std::string_view bytes_;
  std::size_t steps_left_;
  bool has_header_ = false;
};

/// Takes memory as bytes come out, and not on the frame's word.
std::string decompress_level(std::string_view packed, std::size_t max_bytes) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                     ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_DCtx_setParameter(context.get(), ZSTD_d_windowLogMax, kLargestWindowLog);
  ZSTD_inBuffer in{packed.data(), packed.size(), 0};
  std::string bytes;
  for (std::size_t filled = 0;;) {
    bytes.resize(std::min(max_bytes + 1, std::max<std::size_t>(2 * filled, 1 << 16)));
    ZSTD_outBuffer out{bytes.data(), bytes.size(), filled};
    const std::size_t more = ZSTD_decompressStream(context.get(), &out, &in);
    if (ZSTD_isError(more)) refuse("the level cannot be decompressed:", ZSTD_getErrorName(more));
    filled = out.pos;
    if (filled > max_bytes) refuse("the level", fmt::format("unpacks to over {} bytes", max_bytes));
    if (more == 0) {
      bytes.resize(filled);
      return bytes;
    }
    if (filled < out.size && in.pos == in.size) refuse("the level", "is cut short");
  }
}

}  // namespace

std::string pack_level(const Level& level) {
  LevelEncoder writer;
  write_level(level, writer);
  const std::string& bytes = writer.bytes();
  const std::size_t room = std::min(ZSTD_compressBound(bytes.size()), kMaxPackedLevelBytes);
  const auto packed = std::make_unique_for_overwrite<char[]>(room);
  const std::size_t size =
      ZSTD_compress(packed.get(), room, bytes.data(), bytes.size(), ZSTD_CLEVEL_DEFAULT);
  if (ZSTD_isError(size)) {
    refuse("the level", fmt::format("cannot be compressed into {} MiB: {}",
                                    kMaxPackedLevelBytes >> 20, ZSTD_getErrorName(size)));
  }
  return {packed.get(), size};
}

Level unpack_level(std::string_view packed, std::size_t max_bytes) {
  if (packed.size() > kMaxPackedLevelBytes) refuse("the level", "is too large");
  max_bytes = std::min(max_bytes, kMaxUnpackedLevelBytes);
  const std::string bytes = decompress_level(packed, max_bytes);
  const auto size = static_cast<int>(bytes.size());
  CodedInputStream in(reinterpret_cast<const std::uint8_t*>(bytes.data()), size);
  LevelDecoder reader(max_bytes);
  while (in.CurrentPosition() < size) {
    const std::uint32_t tag = in.ReadTag();
    if (WireFormat::GetTagWireType(tag) != WireFormat::WIRETYPE_LENGTH_DELIMITED) {
      if (!WireFormat::SkipField(&in, tag)) refuse("the level", "is malformed");
      continue;
    }
    int length = 0;
    if (!in.ReadVarintSizeAsInt(&length) || length > size - in.CurrentPosition()) {
      refuse("the level", "is cut short");
    }
    reader.field(WireFormat::GetTagFieldNumber(tag),
                 {bytes.data() + in.CurrentPosition(), static_cast<std::size_t>(length)});
    in.Skip(length);
  }
  return reader.finish();
}

LevelHash hash_level(std::string_view packed) {
  LevelHash hash{};
  crypto_hash_sha256(hash.data(), reinterpret_cast<const unsigned char*>(packed.data()),
                     packed.size());
  return hash;
}

std::string to_hex(const LevelHash& hash) {
  std::string digits;
  for (const std::uint8_t byte : hash) digits += fmt::format("{:02x}", byte);
  return digits;
}

}  // namespace pileup::wire
