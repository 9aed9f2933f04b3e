// Defines every name in names.def with the includer's macros, and then the table behind `entry_points`.
#include "runtime/cuda/exports/names.def"
#undef CALL
#undef ALIAS
#undef PER_THREAD

#define CALL(name, since) {#name, since, reinterpret_cast<void (*)()>(name)},
#define ALIAS(name, since, target) CALL(name, since)
#define PER_THREAD(name, suffix) CALL(name##suffix, 0)
const EntryPoint entry_table[] = {
#include "runtime/cuda/exports/names.def"
};
