%% @private
%% Finds the native library, and says what to do when it won't load.
-module(lib_path_library).

-export([path/0, explain/2]).


%% Without its extension. A host with one flat ebin/ has no application directory, so the library is then beside our
%% modules, or in the priv/ beside them.
-spec path() -> file:filename().
path() ->
    Modules = filename:dirname(code:where_is_file("lib_path_nif.beam")),
    Directories = [code:priv_dir(lib_path), filename:join([Modules, "..", "priv"]), Modules],
    Paths = [ filename:join(Directory, "lib_path_nif") || Directory <- Directories, is_list(Directory) ],
    hd([ Path || Path <- Paths, filelib:is_regular(Path ++ ".so") orelse filelib:is_regular(Path ++ ".dll") ] ++ Paths).


-spec explain(file:filename(), ok | {error, {atom(), string()}}) -> ok | {error, {atom(), string()}}.
explain(_Library, ok) ->
    ok;
explain(_Library, {error, {upgrade, _}} = Error) ->
    logger:warning("lib_path keeps the native library that is running. To use a new one, restart the node."),
    Error;
explain(Library, {error, {_, Cause}} = Error) ->
    logger:error("lib_path can't load its native library, ~ts: ~ts~n"
                 "Run `rebar3 clean --all` and `rebar3 compile` (or `mix deps.compile lib_path --force`) "
                 "with Rust installed, for this operating system and processor, "
                 "and ship lib_path's priv directory with its ebin.~n"
                 "Without Rust, take an archive that was built for this system, and copy its priv directory "
                 "beside the ebin that holds lib_path's modules.",
                 [Library, Cause]),
    %% The caller's `undef' often halts a node that is starting, before this is written. The logger can be
    %% waited for; the console's port behind it can only be given a moment.
    _ = try logger_std_h:filesync(default) catch _:_ -> ok end,
    timer:sleep(100),
    Error.
