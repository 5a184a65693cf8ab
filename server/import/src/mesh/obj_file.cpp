// Wavefront OBJ. tinyobjloader reads the materials only: it takes a bad number in the geometry for
// 0 without a word, and cannot say on which line a bad index is.
#include <tiny_obj_loader.h>

#include <charconv>
#include <sstream>
#include <utility>

#include "mesh/mesh_file.h"
#include "mesh/polygon.h"
#include "mesh/textures.h"
#include "pileup/base/text.h"
#include "pileup/physics/error.h"
#include "text_file.h"

namespace pileup::import {
namespace {

constexpr std::size_t kMaxMaterialFileBytes = std::size_t{4} << 20;
constexpr std::size_t kMaxMaterialFiles = 64;

class ObjReader {
 public:
  ObjReader(const std::filesystem::path& path, Draft& draft)
      : path_(path), name_(path.string()), draft_(draft) {}

  /// Two passes, because a face may come before its vertices or its material library.
  MeshFile read() {
    const std::string text = draft_.sources.read_text(path_, kMaxMeshFileBytes);
    for_each_statement(text, 0, [this](auto word, auto rest) { read_definition(word, rest); });
    positions_ = mesh().vertices.size();
    draft_.expect_triangles(triangles_, name_);
    mesh().triangles.reserve(triangles_);
    for_each_statement(text, 1, [this](auto word, auto rest) { read_element(word, rest); });
    end_node();
    end_object();
    return std::move(file_);
  }

 private:
  Mesh& mesh() { return file_.mesh; }

  template <class Visit>
  void for_each_statement(std::string_view text, int pass, Visit visit) {
    constexpr std::size_t kBytesPerReport = std::size_t{32} << 20;
    std::string joined;
    std::size_t next_report = kBytesPerReport;
    line_ = 0;
    for (std::string_view rest = text; !rest.empty();) {
      std::string_view line = trimmed(take_line(rest));
      ++line_;
      if (line.ends_with('\\') && !line.starts_with('#')) {
        for (joined = line; joined.ends_with('\\'); ++line_) {
          joined.back() = ' ';
          joined += trimmed(take_line(rest));
        }
        line = joined;
      }
      try {
        const std::string_view word = take_word(line);
        visit(word, line);
      } catch (const InputError& error) {
        refuse("{}:{}: {}", name_, line_, error.what());
      }
      if (const std::size_t done = text.size() - rest.size(); done > next_report) {
        draft_.show_progress(
            fmt::format("reading {}: {}%", name_, 50 * pass + 50 * done / text.size()));
        next_report += kBytesPerReport;
      }
    }
  }

  static std::string_view without_comment(std::string_view rest) {
    return rest.substr(0, rest.find('#'));
  }

  /// Returns how many there are, which is `least` or more.
  static std::size_t read_numbers(std::string_view rest, std::size_t least,
                                  std::array<double, 7>& numbers) {
    std::size_t count = 0;
    rest = without_comment(rest);
    for (std::string_view word; count < numbers.size() && !(word = take_word(rest)).empty();) {
      const std::optional<double> number = parse_number(word);
      if (!number || std::abs(*number) > 1e30)
        refuse("{} is not a finite number like 12.5", in_quotes(word));
      numbers[count++] = *number;
    }
    if (count < least) refuse("{} numbers where {} are needed; is it cut short?", count, least);
    return count;
  }

  void read_definition(std::string_view word, std::string_view rest) {
    std::array<double, 7> n{};
    if (word == "v") {
      const bool coloured = read_numbers(rest, 3, n) >= 6;
      mesh().vertices.push_back({n[0], n[1], n[2]});
      if (coloured || !mesh().colours.empty()) {
        mesh().colours.resize(mesh().vertices.size(), {255, 255, 255});
        const double full = std::max({n[3], n[4], n[5]}) > 1.01 ? 255 : 1;
        if (coloured) mesh().colours.back() = colour_from(n[3] / full, n[4] / full, n[5] / full);
      }
    } else if (word == "vt") {
      // Exporters write "nan" for faces that were never unwrapped, and it harms nothing.
      if (lower_case(rest).find("nan") == std::string::npos)
        try_mapping([&] { read_numbers(rest, 1, n); });
      uvs_.push_back({static_cast<float>(n[0]), static_cast<float>(n[1])});
    } else if (word == "f") {
      rest = without_comment(rest);
      for (std::size_t corners = 1; !take_word(rest).empty(); ++corners) triangles_ += corners > 2;
    } else if (word == "mtllib") {
      read_libraries(trimmed(rest));
    }
    if (std::max(mesh().vertices.size(), uvs_.size()) > kMaxVertices)
      refuse("over the limit of {} vertices", kMaxVertices);
  }

  /// Names may hold spaces, so each runs up to its ".mtl".
  void read_libraries(std::string_view names) {
    while (!names.empty() && libraries_.size() < kMaxMaterialFiles) {
      const std::size_t end = lower_case(names).find(".mtl ");
      const std::string name(names.substr(0, end == std::string::npos ? end : end + 4));
      names = trimmed(names.substr(name.size()));
      if (std::find(libraries_.begin(), libraries_.end(), name) != libraries_.end()) continue;
      libraries_.push_back(name);
      try {
        const std::filesystem::path path = draft_.sources.companion(path_, name, {".mtl"});
        read_library(draft_.sources.read_text(path, kMaxMaterialFileBytes), path.parent_path());
      } catch (const InputError& error) {
        draft_.warn("{}: its colours are left out: {}", name_, error.what());
      }
    }
  }

  /// Some releases of tinyobjloader cut a name at its first space, so it is given numbers for them.
  void read_library(std::string_view text, const std::filesystem::path& folder) {
    std::vector<std::string> names;
    std::stringstream numbered;
    while (!text.empty()) {
      const std::string_view line = take_line(text);
      if (std::string_view rest = line; take_word(rest) == "newmtl") {
        numbered << "newmtl " << names.size() << '\n';
        names.emplace_back(trimmed(rest));
      } else if (!names.empty()) {
        numbered << line << '\n';
      }
      if (library_.size() + names.size() > kMaxMaterials)
        refuse("over the limit of {} materials", kMaxMaterials);
    }
    std::map<std::string, int> numbers;
    std::vector<tinyobj::material_t> materials;
    std::string warnings, errors;
    tinyobj::LoadMtl(&numbers, &materials, &numbered, &warnings, &errors);
    for (std::size_t i = 0; i < std::min(names.size(), materials.size()); ++i)
      library_.try_emplace(names[i], std::move(materials[i]), folder);
  }

  void read_element(std::string_view word, std::string_view rest) {
    if (word == "f") {
      read_face(without_comment(rest));
    } else if (word == "v") {
      ++positions_so_far_;
    } else if (word == "vt") {
      ++uvs_so_far_;
    } else if (word == "usemtl") {
      material_name_ = trimmed(rest);
      material_.reset();
    } else if (word == "o" || word == "g") {
      // A group belongs to the object before it.
      if (word == "o") object_node_.reset();
      end_node();
      if (word == "o") object_node_ = file_.nodes.size();
      file_.nodes.push_back(
          {std::string(rest.substr(0, 256)), word == "o" ? std::nullopt : object_node_});
      if (word == "o" || !object_.spawn) end_object();
      if (word == "o") object_ = NameHints{}.and_those_of(rest);
      hints_ = word == "o" ? object_ : object_.and_those_of(rest);
      hints_.spawn |= object_.spawn;
      material_.reset();
    }
  }

  void end_node() {
    const std::size_t first = file_.objects.empty() ? 0 : file_.objects.back().last;
    if (first < mesh().triangles.size()) {
      file_.objects.push_back({first, mesh().triangles.size()});
      if (!file_.nodes.empty()) file_.objects.back().node = file_.nodes.size() - 1;
    } else if (!file_.nodes.empty() && object_node_ != file_.nodes.size() - 1) {
      file_.nodes.pop_back();
    }
  }

  void end_object() {
    if (hints_.spawn && object_start_ < mesh().triangles.size())
      file_.markers.push_back({object_start_, mesh().triangles.size()});
    object_start_ = mesh().triangles.size();
  }

  std::uint32_t current_material() {
    if (material_) return *material_;
    Material material{.name = material_name_};
    mapping_ = nullptr;
    if (const auto known = library_.find(material_name_); known != library_.end()) {
      const auto& [source, library_folder] = known->second;
      mapping_ = &source.diffuse_texopt;
      material.colour = colour_from(source.diffuse[0], source.diffuse[1], source.diffuse[2]);
      if (!source.diffuse_texname.empty() && !uvs_.empty()) {
        const std::filesystem::path folder = library_folder.lexically_relative(path_.parent_path());
        material.texture = add_texture_file(
            (folder / source.diffuse_texname).lexically_normal().string(), path_, draft_);
      }
      // Exporters write a grey beside a texture, and do not mean it as a tint.
      if (material.texture >= 0) material.colour = {255, 255, 255};
      if (!source.diffuse_texname.empty() && uvs_.empty())
        draft_.warn("{}: its textures are left out, since it has no vt lines", name_);
    } else if (!library_.empty() && !material_name_.empty() && material_name_ != "(null)") {
      draft_.warn("{}: {} is grey, since no material library has it", name_,
                  in_quotes(material_name_));
    }
    const std::size_t id =
        material_ids_.emplace(material_name_, material_ids_.size()).first->second;
    material_ = materials_.index(file_, id, material, hints_);
    return *material_;
  }

  /// Counts from 1, or backward from the last one so far.
  static std::size_t resolve_index(std::string_view text, std::size_t so_far, std::size_t count) {
    std::int64_t index = 0;
    const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), index);
    if (error != std::errc{} || stop != text.data() + text.size())
      refuse("{} is not the index of a vertex", in_quotes(text));
    const std::int64_t resolved = index < 0 ? static_cast<std::int64_t>(so_far) + index : index - 1;
    if (resolved < 0 || resolved >= static_cast<std::int64_t>(count))
      refuse("the index {} is out of range; there are {}, counted from 1", index, count);
    return static_cast<std::size_t>(resolved);
  }

  void read_face(std::string_view rest) {
    const std::uint32_t material = current_material();
    corners_.clear();
    for (std::string_view corner; !(corner = take_word(rest)).empty();) {
      const std::size_t slash = std::min(corner.find('/'), corner.size());
      std::size_t vertex = resolve_index(corner.substr(0, slash), positions_so_far_, positions_);
      corner.remove_prefix(std::min(slash + 1, corner.size()));
      corner = corner.substr(0, corner.find('/'));
      if (mesh().materials[material].texture >= 0 && !corner.empty())
        vertex = textured_copy(vertex, mapped_uv(corner));
      corners_.push_back(static_cast<std::uint32_t>(vertex));
    }
    triangulator_.add_face(mesh(), corners_, material);
  }

  /// Only looks depend on `read`, so a fault in it is a warning.
  template <class Read>
  void try_mapping(Read read) {
    try {
      read();
    } catch (const InputError& error) {
      if (std::exchange(mapping_warned_, true)) return;
      draft_.warn("{}:{}: a texture is laid on wrongly: {}", name_, line_, error.what());
    }
  }

  /// With the texture's -s and -o, and with v counted from the top.
  std::array<float, 2> mapped_uv(std::string_view index) {
    std::array<float, 2> uv{};
    try_mapping([&] { uv = uvs_[resolve_index(index, uvs_so_far_, uvs_.size())]; });
    const auto moved = [&](int i) {
      return double{uv[i]} * mapping_->scale[i] + mapping_->origin_offset[i];
    };
    if (!in_world({moved(0), moved(1), 0})) return {};
    return {static_cast<float>(moved(0)), static_cast<float>(1 - moved(1))};
  }

  /// The clean-up joins the copies that are alike.
  std::size_t textured_copy(std::size_t vertex, std::array<float, 2> uv) {
    Mesh& all = mesh();
    all.uvs.resize(all.vertices.size());
    all.uvs.push_back(uv);
    all.vertices.push_back(Position(all.vertices[vertex]));
    if (!all.colours.empty()) all.colours.push_back(Colour(all.colours[vertex]));
    return all.vertices.size() - 1;
  }

  const std::filesystem::path& path_;
  std::string name_;
  Draft& draft_;
  MeshFile file_;
  int line_ = 0;
  bool mapping_warned_ = false;

  std::vector<std::array<float, 2>> uvs_;
  std::size_t positions_ = 0, triangles_ = 0;
  std::size_t positions_so_far_ = 0, uvs_so_far_ = 0;

  std::vector<std::string> libraries_;
  /// Each with the folder of its file.
  std::map<std::string, std::pair<tinyobj::material_t, std::filesystem::path>> library_;
  std::map<std::string, std::size_t> material_ids_;
  MaterialTable materials_;

  std::string material_name_;
  std::optional<std::uint32_t> material_;               ///< Empty until a face needs it.
  const tinyobj::texture_option_t* mapping_ = nullptr;  ///< Of its texture.
  NameHints object_, hints_;
  std::size_t object_start_ = 0;
  std::optional<std::size_t> object_node_;
  std::vector<std::uint32_t> corners_;
  Triangulator triangulator_;
};

}  // namespace

MeshFile read_obj(const std::filesystem::path& path, Draft& draft) {
  return ObjReader(path, draft).read();
}

}  // namespace pileup::import
