// A program as AMD's users wrote them. It takes the standard library from the wrapper's headers.
#include "rml/RadeonML.hpp"
#include "rml/RadeonML_utils.hpp"

#define RML_CHECK_STATUS(call) ::rml::details::CheckStatus((call) == RML_OK, #call)

namespace {

void Expect(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

void CopyElements(const rml::Context& context) {
  const rml_tensor_info info = {RML_DTYPE_UINT8, RML_LAYOUT_C, {2}};
  std::cout << info << '\n';
  rml::Tensor tensor = context.CreateTensor(info, RML_ACCESS_MODE_READ_WRITE);
  tensor.Write(std::vector<char>{'a', 'b'});
  std::string text;
  tensor.Read(text);
  Expect(text == "ab", "a string gets the bytes of a vector");
  const uint8_t array[] = {1, 2};
  tensor.Write(array);
  Expect(tensor.Read() == std::vector<uint8_t>{1, 2}, "a vector gets the bytes of an array");
  rml::Tensor::ReleaseHandle(tensor.Detach());
}

std::string MessageOfAFailure() {
  try {
    RML_CHECK_STATUS(rmlInfer(nullptr));
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "";
}

}  // namespace

int main() try {
  rml::Context context = rml::CreateDefaultContext();
  CopyElements(context);
  const std::string message = MessageOfAFailure();
  Expect(!rml::GetLastError().empty(), "the last error is a string");
  Expect(message == "rmlInfer failed: " + rml::GetLastError(), "a failure names the function");
  rml::Graph::ReleaseHandle(rml::CreateGraph().Detach());
  rml::Model::ReleaseHandle(nullptr);
  rml::Context::ReleaseHandle(context.Detach());
  return 0;
} catch (const std::exception& error) {
  std::cerr << "not so: " << error.what() << '\n';
  return 1;
}
