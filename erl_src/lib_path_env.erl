%% @private
%% The application environment, read on every use so that a change applies at once.
-module(lib_path_env).

-export([order/0, map_module/0, max_scratch_bytes/0]).


-spec order() -> start_to_end | end_to_start.
order() ->
    case setting(order, start_to_end) of
        Order when Order =:= start_to_end; Order =:= end_to_start -> Order;
        _ -> error({bad_option, order})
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
    persistent_term:get(?MODULE, false) orelse load_application(),
    application:get_env(lib_path, Key, Default).


%% sys.config applies only to a loaded application, and a host need not have loaded us, or even have our .app file.
-spec load_application() -> true.
load_application() ->
    _ = application:load(lib_path) =:= ok orelse application:load({application, lib_path, []}),
    persistent_term:put(?MODULE, true),
    true.
