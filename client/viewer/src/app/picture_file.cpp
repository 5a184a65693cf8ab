#include "app/picture_file.h"

#include <stb_image_write.h>

#include <stdexcept>
#include <string>

#include "pileup/base/files.h"

namespace pileup::viewer {

void save_picture(const Texture& picture, const std::filesystem::path& file) {
  std::vector<std::uint8_t> rgb;
  for (std::size_t i = 0; i < picture.rgba.size(); ++i) {
    if (i % 4 != 3) rgb.push_back(picture.rgba[i]);
  }
  const auto append = [](void* to, void* data, int size) {
    static_cast<std::string*>(to)->append(static_cast<const char*>(data), size);
  };
  std::string bytes;
  const auto width = static_cast<int>(picture.width), height = static_cast<int>(picture.height);
  const bool jpeg = file.extension() == ".jpg" || file.extension() == ".jpeg";
  const int done = jpeg ? stbi_write_jpg_to_func(append, &bytes, width, height, 3, rgb.data(), 91)
                        : stbi_write_png_to_func(append, &bytes, width, height, 3, rgb.data(), 0);
  if (!done) throw std::runtime_error(file.string() + ": the picture could not be encoded");
  write_file(file, bytes);
}

}  // namespace pileup::viewer
