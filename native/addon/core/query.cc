// What the database integrations may record of a query and of its error.
#include "addon/core/addon.h"
#include "core/query/redact.h"

namespace hitrace {
namespace {

const hitrace__query_binding &Query() {
  static const auto &query = Binding<hitrace__query_binding>("query");
  return query;
}

// describeQuery(sql, dialect) gives [summary, text].
Napi::Value DescribeQuery(const Napi::CallbackInfo &info) {
  const Napi::Env env = info.Env();
  char room[TextRoom(HITRACE__MAX_QUERY_INPUT)];
  const hitrace__text sql = ReadText(env, info[0], room, sizeof room);
  const auto dialect =
      static_cast<hitrace__dialect>(info[1].As<Napi::Number>().Uint32Value());
  char out[HITRACE__MAX_REDACTED_SIZE];
  Napi::Array result = Napi::Array::New(env, 2);
  result.Set(0U,
             Napi::String::New(env, out, Query().summarise(sql, dialect, out)));
  result.Set(
      1U, Napi::String::New(env, out, Query().redact_query(sql, dialect, out)));
  return result;
}

Napi::Value RedactMessage(const Napi::CallbackInfo &info) {
  char room[TextRoom(HITRACE__MAX_QUERY_INPUT)];
  const hitrace__text text = ReadText(info.Env(), info[0], room, sizeof room);
  char out[HITRACE__MAX_REDACTED_SIZE];
  return Napi::String::New(info.Env(), out, Query().redact_message(text, out));
}

const Part part([](Napi::Env env, Napi::Object exports) {
  exports.Set("describeQuery", Napi::Function::New<DescribeQuery>(env));
  exports.Set("redactMessage", Napi::Function::New<RedactMessage>(env));
});

}  // namespace
}  // namespace hitrace
