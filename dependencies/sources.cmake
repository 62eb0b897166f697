# The source releases of the libraries that are linked in, each with its SHA-256.
#
#   MAKERS url hash    Where its makers publish it.
#   DEBIAN path [hash] Debian's copy. It has a hash of its own where Debian has repacked it.
#   PYPI release hash  Its makers' source release on PyPI, which pip fetches.

set(github https://github.com)

# For the library. Debian's copies are those of its stable releases, which stay on its mirrors.
set(source_abseil
  MAKERS ${github}/abseil/abseil-cpp/releases/download/20240722.0/abseil-cpp-20240722.0.tar.gz
         f50e5ac311a81382da7fa75b97310e4b9006474f9560ac46f54a9967f07d4ae3
  DEBIAN a/abseil/abseil_20240722.0.orig.tar.gz
         df6d1f5ef540725f3851201176a60486aab332410788465c9877910bb471c34a)
set(source_glslang
  MAKERS ${github}/KhronosGroup/glslang/archive/refs/tags/15.1.0.tar.gz
         4bdcd8cdb330313f0d4deed7be527b0ac1c115ff272e492853a6e98add61b4bc
  DEBIAN g/glslang/glslang_15.1.0+1.4.309.0.orig.tar.gz
         180f17ea51e6b71bf57b9e0fea78ba3ecd76e3ec8e4c91f0771b922eb22bf4b2)
set(source_highway
  MAKERS ${github}/google/highway/archive/refs/tags/1.2.0.tar.gz
         7e0be78b8318e8bdbf6fa545d2ecb4c90f947df03f7aadc42c1967f019e63343
  DEBIAN h/highway/highway_1.2.0.orig.tar.gz)
set(source_libsodium
  MAKERS ${github}/jedisct1/libsodium/archive/1.0.18.tar.gz
         d59323c6b712a1519a5daf710b68f5e7fde57040845ffec53850911f10a5d4f4
  DEBIAN libs/libsodium/libsodium_1.0.18.orig.tar.gz)
set(source_onnx
  PYPI onnx==1.24.0 71c1e22aaca5228f64475bdc6b0ae95b71156967fcc0a0792df23ec186d46350)
set(source_protobuf
  MAKERS ${github}/protocolbuffers/protobuf/archive/v3.21.12.tar.gz
         930c2c3b5ecc6c9c12615cf5ad93f1cd6e12d0aba862b572e076259970ac3a53
  DEBIAN p/protobuf/protobuf_3.21.12.orig.tar.gz)
set(source_re2
  MAKERS ${github}/google/re2/archive/refs/tags/2024-07-02.tar.gz
         eb2df807c781601c14a260a507a5bb4509be1ee626024cb45acbd57cb9d4032b
  DEBIAN r/re2/re2_20240702.orig.tar.gz)
set(source_utf8proc
  MAKERS ${github}/JuliaStrings/utf8proc/archive/refs/tags/v2.9.0.tar.gz
         18c1626e9fc5a2e192311e36b3010bfc698078f692888940f1fa150547abb0c1
  DEBIAN u/utf8proc/utf8proc_2.9.0.orig.tar.gz)

# For rml.
set(source_libzip
  MAKERS ${github}/nih-at/libzip/releases/download/v1.11.3/libzip-1.11.3.tar.xz
         9509d878ba788271c8b5abca9cfde1720f075335686237b7e9a9e7210fe67c1b
  DEBIAN libz/libzip/libzip_1.11.3.orig.tar.xz)

# For rml's pictures. These read untrusted files, so they are recent.
set(source_imath
  MAKERS ${github}/AcademySoftwareFoundation/Imath/archive/v3.1.12.tar.gz
         8a1bc258f3149b5729c2f4f8ffd337c0e57f09096e4ba9784329f40c4a9035da
  DEBIAN i/imath/imath_3.1.12.orig.tar.gz)
set(source_lcms2
  MAKERS ${github}/mm2/Little-CMS/releases/download/lcms2.19.1/lcms2-2.19.1.tar.gz
         bfc54f7bab59fbc921012014a8032e4cba4abd46db47d46b76416a8c0b2815c8
  DEBIAN l/lcms2/lcms2_2.19.1.orig.tar.gz)
set(source_libdeflate
  MAKERS ${github}/ebiggers/libdeflate/archive/refs/tags/v1.23.tar.gz
         1ab18349b9fb0ce8a0ca4116bded725be7dcbfa709e19f6f983d99df1fb8b25f
  DEBIAN libd/libdeflate/libdeflate_1.23.orig.tar.gz)
set(source_libjpeg-turbo
  MAKERS ${github}/libjpeg-turbo/libjpeg-turbo/archive/refs/tags/3.1.3.tar.gz
         3a13a5ba767dc8264bc40b185e41368a80d5d5f945944d1dbaa4b2fb0099f4e5
  DEBIAN libj/libjpeg-turbo/libjpeg-turbo_3.1.3.orig.tar.gz)
set(source_libpng
  MAKERS ${github}/pnggroup/libpng/archive/refs/tags/v1.6.58.tar.gz
         a9d4df463d36a6e5f9c29bd6f4967312d17e996c1854f3511f833924eb1993cf
  DEBIAN libp/libpng1.6/libpng1.6_1.6.58.orig.tar.gz)
set(source_libtiff
  MAKERS https://download.osgeo.org/libtiff/tiff-4.7.2.tar.gz
         672bd7d10aee4606171afb864f3570b83340f6a33e2c186dc0512f7145ffdf6a
  DEBIAN t/tiff/tiff_4.7.2.orig.tar.bz2
         c5086d8f7c5ba51ca98241f24a8bd1cb66218c399077aeccbf6a236cf3152acc)
set(source_openexr
  PYPI openexr==3.3.17 54e8f11497324f0b3533c545235965d1a30586cecb32414d24ee8790cad7d6ef)
set(source_zlib
  MAKERS https://zlib.net/fossils/zlib-1.3.2.tar.gz
         bb329a0a2cd0274d05519d61c667c062e06990d72e125ee2dfa8de64f0119d16
  DEBIAN z/zlib/zlib_1.3.dfsg+really1.3.2.orig.tar.gz
         7b6903eb019983987b7112eccf90f1703f1c6c0e0cede36564bf611d19ca579d)
