#!/usr/bin/env escript
%% Builds the NIF crate and puts the library in priv/. rebar3 runs this in the project's root.


main(_) ->
    build(cargo()),
    {Built, Installed} = library_names(os:type()),
    install(filename:join([target_dir(), "release", Built]), filename:join("priv", Installed)).


cargo() ->
    case os:find_executable("cargo") of
        false -> fail("cargo is not on the PATH. Install Rust 1.91 or later (https://rustup.rs), then compile again.");
        Cargo -> Cargo
    end.


target_dir() ->
    os:getenv("CARGO_TARGET_DIR", "target").


build(Cargo) ->
    Args = ["build", "--release", "--locked", "--package", "lib_path_nif", "--target-dir", target_dir()],
    Port = open_port({spawn_executable, Cargo}, [{args, Args}, exit_status, nouse_stdio]),
    receive
        {Port, {exit_status, 0}} -> ok;
        {Port, {exit_status, _}} ->
            fail("cargo failed, as it says above. The build needs Rust 1.91 or later and a C linker.")
    end.


library_names({win32, _}) -> {"lib_path_nif.dll", "lib_path_nif.dll"};
library_names({unix, darwin}) -> {"liblib_path_nif.dylib", "lib_path_nif.so"};
library_names({unix, _}) -> {"liblib_path_nif.so", "lib_path_nif.so"}.


%% Writing over a library that a VM has loaded crashes that VM, so the new one is renamed into place.
install(Built, Installed) ->
    {ok, Library} = file:read_file(Built),
    case file:read_file(Installed) of
        {ok, Library} ->
            ok;
        _ ->
            Staged = Installed ++ "." ++ os:getpid(),
            ok = filelib:ensure_dir(Staged),
            ok = file:write_file(Staged, Library),
            ok = file:rename(Staged, Installed)
    end.


fail(Message) ->
    io:format(standard_error, "lib_path: ~s~n", [Message]),
    halt(1).
