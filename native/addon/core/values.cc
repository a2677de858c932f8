// Values as people type them, for js/support/settings.js.
#include <string>

#include "addon/core/addon.h"
#include "core/base/values_binding.h"

namespace hitrace {
namespace {

const hitrace__values_binding &Values() {
  return Binding<hitrace__values_binding>("values");
}

hitrace__text TextOf(const std::string &typed) {
  return hitrace__text_at(typed.data(), typed.size());
}

Napi::Value Tidy(const Napi::CallbackInfo &info) {
  const std::string typed = info[0].As<Napi::String>();
  const hitrace__text text = Values().tidy(TextOf(typed));
  return Napi::String::New(info.Env(), text.data, text.size);
}

// Gives undefined for what is no switch.
Napi::Value ParseSwitch(const Napi::CallbackInfo &info) {
  const std::string typed = info[0].As<Napi::String>();
  bool is_on = false;
  if (!Values().parse_switch(TextOf(typed), &is_on)) return {};
  return Napi::Boolean::New(info.Env(), is_on);
}

Napi::Value ParseList(const Napi::CallbackInfo &info) {
  const std::string typed = info[0].As<Napi::String>();
  Napi::Array items = Napi::Array::New(info.Env());
  hitrace__text rest = Values().list_of(TextOf(typed));
  for (hitrace__text item{}; Values().next_item(&rest, &item);) {
    items.Set(items.Length(),
              Napi::String::New(info.Env(), item.data, item.size));
  }
  return items;
}

const Part part([](Napi::Env env, Napi::Object exports) {
  exports.Set("tidyValue", Napi::Function::New<Tidy>(env));
  exports.Set("parseSwitch", Napi::Function::New<ParseSwitch>(env));
  exports.Set("parseList", Napi::Function::New<ParseList>(env));
});

}  // namespace
}  // namespace hitrace
