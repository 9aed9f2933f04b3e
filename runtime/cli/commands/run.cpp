// `warpemu run`: runs kernels over buffers and shows, saves or checks the results.
#include "runtime/cli/command.hpp"
#include "runtime/cli/job/from_options.hpp"
#include "runtime/cli/job/runner.hpp"
#include "runtime/cli/schedules.hpp"
#include "runtime/debugger/log.hpp"

namespace warpemu::cli {
namespace {

Status run(const Invocation& invocation) {
  Job job = read_job(invocation);
  if (invocation.has("log")) {
    if (invocation.has("schedules")) refuse("--log shows one schedule, so it cannot go with --schedules");
    job.options.schedule_seed = job.options.schedule_seed.value_or(0);
    return run_job(job, invocation.has("quiet"), {}, debugger::make_log().get());
  }
  const Trial trial = fork_trials(invocation);
  trial.adapt(job.options);
  if (trial.seed) job.saves.clear();
  return run_job(job, invocation.has("quiet"), trial.digests);
}

}  // namespace

Command run_command() {
  std::vector<Option> options = job_options();
  options.push_back(schedules_option());
  options.push_back({"log", "", "Print each instruction with its lanes and results."});
  options.push_back({"quiet,q", "", "Do not say what matched and what was saved."});
  return {
      .name = "run",
      .summary = "Run a kernel, or a launch file",
      .usage = R"(Usage: warpemu run FILE.ptx... [OPTIONS]
       warpemu run FOLDER|FILE.toml [FILE.ptx...] [OPTIONS]

Runs one kernel as the options describe it, or all the launches of a launch file (in a folder,
launch.toml), which the options then change. Several PTX files are linked into one module.
A FILE.cu in place of PTX is compiled first, by nvcc or else by clang.
)",
      .examples = R"(Values:
  ARRAY     TYPE:COUNT[:FILL], FILE.npy, FILE.png, or TYPE:FILE for text, CSV or raw bytes
  TYPE      f32 f64 f16 bf16 e4m3 e5m2, s8 to s64, u8 to u64, b8 to b64, or pred
  COUNT     1000, or a shape such as 480x640x3
  FILL      zeros (default), iota[:START[,STEP]], random[:LOW,HIGH], one value, all values, or a file
  argument  a number, a buffer x, its element x+16, a typed f16:0.5, or a structure '{u32:3,x}'
  NAME      in --print, --save and --expect, also a range of elements such as 'y[10:20]'

Examples:
  warpemu run samples/saxpy
  warpemu run saxpy.ptx --grid 4 --block 256 --buffer x=f32:1000:iota --buffer y=y.npy \
              --args 1000,2.5,x,y --print y --save y=out.npy --expect y=want.npy --ulps 1
  warpemu run shade.ptx --grid 40,30 --block 16,16 --buffer image=u8:480x640x3 \
              --args image,640,480 --save image=shade.png
)",
      .options = std::move(options),
      .takes_setting = [](std::string_view) { return true; },
      .run = run,
  };
}

}  // namespace warpemu::cli
