// The maths library: the files of maths/, cut into definitions that a kernel takes as it needs.
//
// A definition starts in the first column and goes on over the indented lines and closing brace
// after it. It is a function, constant, struct or POINTER, whose name has an underscore. The lines
// between `@for T,U in i32,u32 i64,u64` and `@end` are repeated with `$T` and `$U` replaced by each
// tuple.
#pragma once

#include <string>
#include <string_view>

namespace radeonml::shaders {

/// The functions and pointer types that `kernel_text` names, and those that they name in turn, each
/// before its first use. It goes between the prelude and the kernel. Any thread may call this.
std::string LibraryFor(std::string_view kernel_text);

}  // namespace radeonml::shaders
