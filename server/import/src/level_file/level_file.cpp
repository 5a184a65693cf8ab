// The top of a level file, and the groups that it places.
#include <algorithm>

#include "level_file/removals.h"
#include "level_file/tables.h"
#include "pileup/base/text.h"
#include "pileup/physics/error.h"

namespace pileup::import {
namespace {

constexpr std::int64_t kLevelFormat = 1;
constexpr std::size_t kMaxLevelFileBytes = std::size_t{16} << 20;
constexpr std::size_t kMaxParameters = 256;
constexpr int kMaxGroupDepth = 16;

Keys group_keys() {
  return {"format", "params", "let",   "ground",  "spawn", "checkpoint",
          "prop",   "car",    "joint", "trigger", "place"};
}

/// A file of tables, or one [group.NAME] in it.
struct GroupSource {
  const TomlNode* tables = nullptr;
  std::string file;
};

bool is_expression(const TomlField& field) {
  try {
    evaluate(field.node().text, field.scope());
    return true;
  } catch (const InputError&) {
    return false;
  }
}

/// Works out a parameter's value. It is of the same type as `usual`, its default, if that is given.
TomlNode parameter_value(const TomlField& field, const TomlNode* usual) {
  TomlNode value{.key = std::string(field.key()), .line = field.node().line};
  const TomlType written = field.node().type;
  const bool wants_number = usual != nullptr && usual->type == TomlType::kNumber;
  const bool wants_text = usual != nullptr && usual->type == TomlType::kText;
  if (!wants_number && field.is_list()) {
    value.type = TomlType::kList;
    for (const TomlField& item : field.list()) {
      if (item.is_list() && item.node().type == TomlType::kText)
        item.fail("a list parameter cannot go inside another list");
      value.items.push_back(parameter_value(item, nullptr));
    }
  } else if (wants_text || (!wants_number && written == TomlType::kText && !is_expression(field))) {
    value.type = TomlType::kText;
    value.text = field.text();
  } else {
    value.number = written == TomlType::kFlag ? field.flag() : field.number();
  }
  return value;
}

/// Fills the scope of `tables` from its [params], what the placer gave `with`, and its [let].
void bind_parameters(const TomlField& tables, const std::optional<TomlField>& with) {
  std::vector<TomlNode>& values = tables.scope().values;
  const auto entries_of = [&](std::string_view key) {
    return tables.find(key) ? tables.need(key).entries() : std::vector<TomlField>{};
  };
  const std::vector<TomlField> params = entries_of("params");
  Keys names;
  for (const TomlField& param : params) names.emplace_back(param.key());
  if (with) with->only(names);
  for (const TomlField& param : params) {
    check_room(param, values.size(), kMaxParameters);
    TomlNode value = parameter_value(param, nullptr);
    if (const auto given = with ? with->find(param.key()) : std::nullopt)
      value = parameter_value(*given, &value);
    param.blame([&] { tables.scope().spend(value.key.size() + value.text.size()); });
    values.push_back(std::move(value));
  }
  for (const TomlField& derived : entries_of("let")) {
    check_room(derived, values.size(), kMaxParameters);
    const TomlNode number;
    values.push_back(parameter_value(derived, derived.is_list() ? nullptr : &number));
  }
}

void check_format(const TomlField& tables) {
  const std::optional<TomlField> format = tables.find("format");
  if (format && format->whole(1, 1'000'000) > kLevelFormat)
    format->fail(fmt::format("this release reads format {}; upgrade it", kLevelFormat));
}

class LevelFileReader {
 public:
  explicit LevelFileReader(Draft& draft) : draft_(draft), bodies_(draft) {}

  void read(const std::filesystem::path& path) {
    read_file_tables(path, 0);
    bodies_.link();
    removals_.take_props(draft_);
  }

 private:
  /// `depth` counts the level files that are based on this one.
  void read_file_tables(const std::filesystem::path& path, int depth) {
    Scope scope{.file = path.string(), .steps_left = &steps_left_};
    const TomlField level(document(path), scope, "");
    check_format(level);
    Keys keys = group_keys();
    keys.insert(keys.end(), {"name", "mode", "script", "restore_after", "spec", "route", "group",
                             "base", "remove"});
    bind_parameters(level.only(keys), std::nullopt);

    if (const auto tables = level.find("remove"))
      tables->for_each([&](const TomlField& table) { removals_.read(table); });
    if (const auto base = level.find("base")) read_base(*base, level, depth);
    read_settings(level);
    if (const auto groups = level.find("group")) {
      for (const TomlField& group : groups->entries())
        own_groups_[std::string(group.key())] = {&group.only(group_keys()).node(), scope.file};
    }
    if (const auto specs = level.find("spec")) read_specs(*specs, draft_);
    if (const auto route = level.find("route")) read_route(*route, draft_);
    read_contents(level, {}, 0);
    if (draft_.report.triangles == 0)
      level.fail("a level needs a [[ground]], such as one with plane = [400, 400]");
  }

  void read_base(const TomlField& field, const TomlField& level, int depth) {
    if (depth == kMaxGroupDepth)
      field.fail(fmt::format("bases nest over {} deep; is one its own base?", kMaxGroupDepth));
    const std::string& name = field.raw_text();
    std::filesystem::path path = Sources::named(field.scope().file, name);
    if (extension_of(path) != ".toml") {
      const Keys built_in = built_in_names("");
      path = std::filesystem::path(kBuiltInFolder) / (built_in[field.choice(built_in)] + ".toml");
    }
    field.blame([&] { draft_.sources.expect(path); });
    draft_.sources.add_base(path);
    const std::string own_name = draft_.level.name;
    read_file_tables(path, depth + 1);
    draft_.level.name = own_name;
    // Those of the base were placed for its own route.
    if (level.find("route") || level.find("checkpoint")) draft_.level.checkpoints.clear();
    if (level.find("route") || level.find("spawn"))
      draft_.level.spawns.clear(), draft_.spawn_lines.clear();
  }

  const TomlNode& document(const std::filesystem::path& path) {
    const std::string name = path.lexically_normal().string();
    if (!documents_.contains(name)) {
      documents_[name] =
          parse_document(draft_.sources.read(path, kMaxLevelFileBytes), path.string());
    }
    return documents_.at(name);
  }

  /// The server runs it, and levels come from strangers, so it must lie under the level's folder.
  void add_script(const TomlField& field) {
    const std::string name = field.text();
    field.blame([&] {
      draft_.scripts.push_back(draft_.sources.companion(field.scope().file, name, {".lua"}));
      draft_.sources.expect(draft_.scripts.back());
    });
  }

  void read_settings(const TomlField& level) {
    const auto label = [](const TomlField& field) {
      if (field.raw_text().size() > kMaxLevelNameBytes || !is_plain_text(field.raw_text()))
        field.fail(fmt::format("must be one line of at most {} bytes", kMaxLevelNameBytes));
      return field.raw_text();
    };
    if (const auto field = level.find("name")) draft_.level.name = label(*field);
    if (const auto field = level.find("mode")) {
      const Keys modes{"sandbox",    "race",     "derby", "practice",
                       "qualifying", "football", "tag",   "capture"};
      const bool scripted = extension_of(field->text()) == ".lua";
      draft_.level.mode = scripted ? label(*field) : modes[field->choice(modes)];
      if (scripted) add_script(*field);
    }
    if (const auto field = level.find("script")) add_script(*field);
    if (const auto field = level.find("restore_after"))
      draft_.level.restore_after_s = field->real(0, 86'400);
  }

  void read_contents(const TomlField& tables, const Site& site, int depth) {
    const auto each = [&](std::string_view key,
                          const std::function<void(const TomlField&)>& visit) {
      if (const auto list = tables.find(key)) list->for_each(visit);
    };
    each("ground", [&](const TomlField& table) { read_ground(table, site, draft_); });
    each("spawn", [&](const TomlField& table) { read_spawn(table, site, draft_); });
    each("checkpoint", [&](const TomlField& table) { read_checkpoint(table, site, draft_); });
    each("prop", [&](const TomlField& table) { bodies_.read_prop(table, site); });
    each("car", [&](const TomlField& table) { bodies_.read_car(table, site); });
    each("joint", [&](const TomlField& table) { bodies_.read_joint(table, site); });
    each("trigger", [&](const TomlField& table) { bodies_.read_trigger(table, site); });
    each("place", [&](const TomlField& table) { place_group(table, site, depth + 1); });
  }

  GroupSource find_group(const TomlField& field) {
    const std::string name = field.text();
    if (const auto own = own_groups_.find(name); own != own_groups_.end()) return own->second;
    std::filesystem::path path = Sources::named(field.scope().file, name);
    if (extension_of(path) != ".toml") {
      Keys known = built_in_names("groups");
      if (std::find(known.begin(), known.end(), name) == known.end()) {
        for (const auto& [own_name, source] : own_groups_) known.push_back(own_name);
        field.fail(
            fmt::format("no group is named {}{}", in_quotes(name), did_you_mean(name, known)));
      }
      path = std::filesystem::path(kBuiltInFolder) / "groups" / (name + ".toml");
    }
    if (!documents_.contains(path.lexically_normal().string()))
      field.blame([&] { draft_.sources.expect(path); });
    return {&document(path), path.string()};
  }

  /// Its own name or, failing that, its group's and a count.
  std::string placing_name(const TomlField& table, const Site& site) {
    std::string name = site.name(table);
    if (name.empty()) {
      const std::string stem =
          site.prefix + std::filesystem::path(table.need("group").text()).stem().string();
      name = fmt::format("{}-{}", stem, ++unnamed_placings_[stem]);
    }
    const auto [entry, is_new] = placings_.emplace(name, table.where());
    if (!is_new) {
      table.find("name").value_or(table).fail(
          fmt::format("duplicate: {} is also at {}", in_quotes(name), entry->second));
    }
    if (name.size() >= kMaxLevelNameBytes || !is_plain_text(name))
      table.fail(fmt::format("its name must be one line of under {} bytes", kMaxLevelNameBytes));
    return name;
  }

  void place_group(const TomlField& table, const Site& site, int depth) {
    table.only({"group", "name", "position", "rotation", "heading", "with"});
    if (depth > kMaxGroupDepth)
      table.fail(fmt::format("groups nest over {} deep; does one place itself?", kMaxGroupDepth));
    check_room(table, placings_.size(), kMaxLevelProps);
    const GroupSource source = find_group(table.need("group"));
    const std::string name = placing_name(table, site);
    if (removals_.takes_group(name)) return;
    if (depth == 1) draft_.report.groups.push_back({name, table.pose().position});

    Scope scope{.file = source.file,
                .context = fmt::format(" (in {}, placed at {})", name, table.where()),
                .steps_left = &steps_left_};
    const TomlField group(*source.tables, scope, "");
    check_format(group);
    bind_parameters(group.only(group_keys()), table.find("with"));
    read_contents(group, {site.place(table, table.pose()), name + "."}, depth);
  }

  Draft& draft_;
  BodyReader bodies_;
  Removals removals_;
  std::int64_t steps_left_ = kMaxLevelSteps;
  std::map<std::string, TomlNode> documents_;
  std::map<std::string, GroupSource> own_groups_;
  std::map<std::string, std::string> placings_;  ///< Where each name was given.
  std::map<std::string, int> unnamed_placings_;
};

}  // namespace

void read_level_file(const std::filesystem::path& path, Draft& draft) {
  LevelFileReader(draft).read(path);
}

}  // namespace pileup::import
