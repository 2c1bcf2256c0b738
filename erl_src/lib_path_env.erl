%% @private
%% The application environment, read on every use so that a change applies at once.
-module(lib_path_env).

-export([order/0, ties/0, map_module/0, max_scratch_bytes/0]).

-define(LOAD_PATIENCE_MS, 2000).


-spec order() -> start_to_end | end_to_start.
order() ->
    case setting(order, start_to_end) of
        Order when Order =:= start_to_end; Order =:= end_to_start -> Order;
        _ -> error({bad_option, order})
    end.


-spec ties() -> original | any.
ties() ->
    case setting(ties, original) of
        Ties when Ties =:= original; Ties =:= any -> Ties;
        _ -> error({bad_option, ties})
    end.


-spec map_module() -> module() | none.
map_module() ->
    case setting(map_module, map) of
        Module when is_atom(Module) -> Module;
        _ -> error({bad_option, map_module})
    end.


-spec max_scratch_bytes() -> non_neg_integer().
max_scratch_bytes() ->
    case setting(max_scratch_bytes, 2 bsl 30) of
        Bytes when is_integer(Bytes), Bytes >= 0 -> Bytes;
        _ -> error({bad_option, max_scratch_bytes})
    end.


-spec setting(atom(), term()) -> term().
setting(Key, Default) ->
    _ = persistent_term:get(?MODULE, false) orelse await_application(),
    application:get_env(lib_path, Key, Default).


%% sys.config applies only to a loaded application, and a host need not have loaded us. But the application controller
%% may be waiting for our caller, as it does in `prep_stop/1', so another process asks it, and the wait is bounded.
-spec await_application() -> ok.
await_application() ->
    case application:get_key(lib_path, vsn) of
        {ok, _} ->
            ok;
        undefined ->
            {_, Loader} = spawn_monitor(fun load_application/0),
            receive {'DOWN', Loader, _, _, _} -> true after ?LOAD_PATIENCE_MS -> demonitor(Loader, [flush]) end
    end,
    persistent_term:put(?MODULE, true).


%% Loading would overwrite what the host has set, unless that is persistent. A host may not have our .app file.
-spec load_application() -> ok | {error, term()}.
load_application() ->
    %% Or we would be killed with the caller's application.
    group_leader(whereis(init), self()),
    Set = application:get_all_env(lib_path),
    ok = application:set_env([{lib_path, Set}], [{persistent, true}, {timeout, infinity}]),
    case application:load(lib_path) of
        ok -> ok;
        {error, _} -> application:load({application, lib_path, []})
    end.
