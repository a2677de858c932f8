// Offers each loaded library to the core, which traces those that use Node-API.
#include <dlfcn.h>
#include <link.h>

#include <string>
#include <string_view>
#include <vector>

#include "addon/core/addon.h"
#include "core/napi/napi_binding.h"

namespace hitrace {
namespace {

struct Listing {
  // The loader's count of loads, at the previous listing and then at this one.
  uint64_t load_count = 0;
  std::vector<std::string> paths;
};

bool IsOurs(std::string_view path) {
  const std::string_view file = path.substr(path.rfind('/') + 1);
  return file == "hitrace.node" || file == "hitrace_reader.node";
}

int ListLibrary(dl_phdr_info *info, size_t /*size*/, void *state) {
  auto *listing = static_cast<Listing *>(state);
  // The first is the executable, whose own Node-API calls must stay as they
  // are.
  if (listing->paths.empty()) {
    if (listing->load_count == info->dlpi_adds) return 1;
    listing->load_count = info->dlpi_adds;
    listing->paths.emplace_back();
  } else {
    listing->paths.emplace_back(info->dlpi_name);
  }
  return 0;
}

// The handle keeps other threads from unloading the library meanwhile, and
// getting it waits for one that is still being loaded.
void Attach(const std::string &path, const std::string &loader) {
  void *handle = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return;
  const auto &core = Binding<hitrace__napi_binding>("napi");
  if (const void *function = dlsym(handle, "OH_HiTrace_GetId")) {
    core.check_core(function);
  }
  link_map *library = nullptr;
  if (dlinfo(handle, RTLD_DI_LINKMAP, &library) == 0) {
    const bool is_addon = dlsym(handle, "napi_register_module_v1") != nullptr;
    core.attach(library->l_ld, is_addon, loader.c_str());
  }
  dlclose(handle);
}

// patchAddons(loadCount, loader) returns the count to pass next time, which
// makes the call quick if nothing was loaded in between.
Napi::Value PatchAddons(const Napi::CallbackInfo &info) {
  Listing listing;
  listing.load_count = info[0].As<Napi::Number>().Int64Value();
  dl_iterate_phdr(ListLibrary, &listing);
  const std::string loader = info[1].As<Napi::String>();
  for (const std::string &path : listing.paths) {
    if (!path.empty() && !IsOurs(path)) Attach(path, loader);
  }
  dlerror();
  return Napi::Number::New(info.Env(), static_cast<double>(listing.load_count));
}

const Part part([](Napi::Env env, Napi::Object exports) {
  exports.Set("patchAddons", Napi::Function::New<PatchAddons>(env));
});

}  // namespace
}  // namespace hitrace
