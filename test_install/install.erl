%% Runs `make test-install', and holds what its cases share. A group of cases is a module test_install/install_NAME.erl
%% that exports cases/1: given a scratch directory outside the checkout, it returns EUnit tests.
-module(install).

-export([main/0]).
-export([git_url/1, copy_fixture/2, succeed/3, attempt/4]).


main() ->
    Groups = [ list_to_atom(filename:basename(File, ".erl"))
               || File <- filelib:wildcard("test_install/install_*.erl") ],
    Run = fun(Dir) ->
                  publish(Dir),
                  eunit:test([ {timeout, 900, Case} || Group <- Groups, Case <- Group:cases(Dir) ], [verbose])
          end,
    case test_support:with_tmp_dir(Run) of
        ok -> halt(0);
        _ -> halt(1)
    end.


%% A repository of the working tree as it is, so that what isn't committed yet is tested too.
publish(Dir) ->
    Repository = filename:join(Dir, "lib_path"),
    Listed = succeed(".", "git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]),
    [ copy(File, filename:join(Repository, File)) || File <- string:lexemes(Listed, [0]), filelib:is_regular(File) ],
    Author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"],
    [ succeed(Repository, "git", Args)
      || Args <- [["init"], ["checkout", "-b", "main"], ["add", "--all"], Author ++ ["commit", "-m", "Snapshot"]] ].


git_url(Dir) -> "file://" ++ filename:join(Dir, "lib_path").


%% Copies the project test_install/Name into `Dir', with our git URL in place of @GIT_URL@. Returns where it is.
copy_fixture(Name, Dir) ->
    Source = filename:join("test_install", Name),
    Target = filename:join(Dir, Name),
    [ begin
          {ok, Text} = file:read_file(filename:join(Source, File)),
          write(filename:join(Target, File), string:replace(Text, "@GIT_URL@", git_url(Dir), all))
      end
      || File <- filelib:wildcard("**", Source), filelib:is_regular(filename:join(Source, File)) ],
    Target.


copy(From, To) ->
    {ok, Bytes} = file:read_file(From),
    write(To, Bytes).


write(File, Bytes) ->
    ok = filelib:ensure_dir(File),
    ok = file:write_file(File, Bytes).


%% The output of a program that must exit with 0.
succeed(Dir, Program, Args) ->
    case attempt(Dir, Program, Args, []) of
        {0, Output} ->
            Output;
        {Status, Output} ->
            io:format(user, "~ts~n", [Output]),
            error({failed, Program, Args, Status})
    end.


%% Runs a program that sees none of the checkout's modules. Cargo keeps our dependencies built between runs.
attempt(Dir, Program, Args, Env) ->
    Isolated = [{"ERL_FLAGS", false},
                {"ERL_LIBS", false},
                {"ERL_CRASH_DUMP_SECONDS", "0"},
                {"CARGO_TARGET_DIR", test_support:project_file("target/install")}],
    test_support:run(Program, Args, [{cd, Dir}, {env, Isolated ++ Env}]).
