%% @private
%% Finds the native library, and says what to do when it won't load.
-module(lib_path_library).

-export([path/0, explain/2, was_loaded/0]).


%% Without its extension. A host with one flat ebin/ has no application directory, so the library is then beside our
%% modules, or in the priv/ beside them. No library loads from inside an archive, so there it is beside the archive.
-spec path() -> file:filename().
path() ->
    Modules = modules(),
    Directories = case archive(Modules) of
                      none -> [code:priv_dir(lib_path), filename:join([Modules, "..", "priv"]), Modules];
                      Archive -> [filename:dirname(Archive), code:priv_dir(lib_path)]
                  end,
    Paths = [ filename:join(Directory, "lib_path_nif") || Directory <- Directories, is_list(Directory) ],
    hd([ Path || Path <- Paths, filelib:is_regular(Path ++ ".so") orelse filelib:is_regular(Path ++ ".dll") ] ++ Paths).


-spec modules() -> file:filename().
modules() -> filename:dirname(code:where_is_file("lib_path_nif.beam")).


%% The escript or .ez file that a path leads into.
-spec archive(file:filename()) -> file:filename() | none.
archive(Path) ->
    case {filelib:is_regular(Path), filename:dirname(Path)} of
        {true, _} -> Path;
        {false, Path} -> none;
        {false, Parent} -> archive(Parent)
    end.


-spec explain(file:filename(), ok | {error, {atom(), string()}}) -> ok | {error, {atom(), string()}}.
explain(_Library, ok) ->
    ok;
explain(_Library, {error, {upgrade, _}} = Error) ->
    logger:warning("lib_path keeps the native library that is running. For a new one, stop and start the node."),
    Error;
explain(Library, {error, {_, Cause}} = Error) ->
    logger:error("lib_path can't load its native library, ~ts: ~ts~n~ts", [Library, Cause, advice(archive(modules()))]),
    %% The caller's `undef' often halts a node that is starting, before this is written. The logger can be
    %% waited for; the console's port behind it can only be given a moment.
    _ = try logger_std_h:filesync(default) catch _:_ -> ok end,
    timer:sleep(100),
    Error.


-spec advice(Archive :: file:filename() | none) -> io_lib:chars().
advice(none) ->
    "Run `rebar3 clean --all` and `rebar3 compile` (or `mix deps.compile lib_path --force`) "
    "with Rust installed, for this operating system and processor, "
    "and ship lib_path's priv directory with its ebin.\n"
    "Without Rust, take an archive that was built for this system, and copy its priv directory "
    "beside the ebin that holds lib_path's modules.";
advice(Archive) ->
    io_lib:format("A native library can't be loaded from inside ~ts. "
                  "Copy the one in lib_path's priv directory, built for this system, "
                  "to the same directory as that file.",
                  [Archive]).


%% Whether this has been asked before since the node started. `init:restart/0' erases persistent terms, although it
%% leaves the library, with its maps, in memory.
-spec was_loaded() -> boolean().
was_loaded() ->
    Before = persistent_term:get(?MODULE, false),
    persistent_term:put(?MODULE, true),
    Before.
