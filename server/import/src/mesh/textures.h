#pragma once

#include <functional>

#include "draft.h"

namespace pileup::import {

/// The index in draft.level.textures of the PNG, JPEG, WebP, BMP or TGA image that `read` returns,
/// which is called once for each `key`. A level can do without a texture, so any InputError becomes
/// a warning about `mesh` and the result is -1. Pixels whose alpha is under `cutoff` become holes
/// and the others solid; with none, they keep their alpha.
std::int32_t add_texture(const std::string& key, const std::function<std::string()>& read,
                         const std::filesystem::path& mesh, Draft& draft,
                         std::optional<double> cutoff = {});

/// Likewise for the image file that `mesh` names.
std::int32_t add_texture_file(const std::string& name, const std::filesystem::path& mesh,
                              Draft& draft, std::optional<double> cutoff = {});

}  // namespace pileup::import
