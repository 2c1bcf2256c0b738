%% @private
%% Sees a native call through to its end. See native/nif/src/job.rs.
-module(lib_path_job).

-export([finish/1, resume/1]).

-export_type([unfinished/0, step/1]).

-type unfinished() :: {more, Job :: reference(), Carry :: term()}.
-type step(Result) :: Result | unfinished().


-spec finish(step(Result)) -> Result.
finish({more, _, _} = Unfinished) -> finish(resume(Unfinished));
finish(Result) -> Result.


%% One slice on a dirty scheduler.
-spec resume(unfinished()) -> term().
resume({more, Job, Carry}) ->
    try lib_path_env:max_scratch_bytes() of
        Limit -> lib_path_nif:resume(Job, Carry, Limit)
    catch
        error:Reason ->
            ok = lib_path_nif:abandon(Job),
            error(Reason)
    end.
