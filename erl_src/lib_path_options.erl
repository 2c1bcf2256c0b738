%% @private
%% What the option maps of several modules have in common.
-module(lib_path_options).

-export([checked/2, walker/1, walker_and_max_cost/1, only_walker/1, with_option/3]).

-export_type([packed_walker/0]).

%% native/nif/src/term/walker.rs reads this.
-record(walker, {
          size = 1 :: pos_integer(),
          terrain = nil :: binary() | nil,
          penalty = nil :: binary() | nil,
          avoided_cells = nil :: binary() | nil,
          avoided_areas = nil :: binary() | nil,
          avoided_crowds = [] :: [lib_path_crowd:crowd()]
         }).

%% `nil' is the usual walker.
-type packed_walker() :: #walker{} | nil.

-define(WALKER_KEYS, [size, terrain, penalty, avoid]).


%% Passes each option through `Check', which returns its packed value. If that has no clause for the option, or raises
%% `badarg', this raises `{bad_option, Key}'.
-spec checked(fun((Key, term()) -> Packed), #{Key => term()}) -> #{Key => Packed}.
checked(Check, Options) when is_map(Options) ->
    maps:map(fun(Key, Value) ->
                     try
                         Check(Key, Value)
                     catch
                         error:Reason when Reason =:= function_clause; Reason =:= badarg -> error({bad_option, Key})
                     end
             end,
             Options);
checked(_, _) ->
    error(badarg).


%% Takes the walker out of a map that has other options too.
-spec walker(map()) -> {packed_walker(), Others :: map()}.
walker(Options) when map_size(Options) =:= 0 -> {nil, Options};
walker(Options) when is_map(Options) ->
    {only_walker(maps:with(?WALKER_KEYS, Options)), maps:without(?WALKER_KEYS, Options)};
walker(_) -> error(badarg).


-spec walker_and_max_cost(lib_path_field:options()) -> {packed_walker(), MaxCost :: float() | nil}.
walker_and_max_cost(Options) ->
    {Walker, Others} = walker(Options),
    {Walker, maps:get(max_cost, checked(fun(max_cost, Cost) -> lib_path_pack:amount(Cost) end, Others), nil)}.


-spec only_walker(lib_path:walker()) -> packed_walker().
only_walker(Walker) when map_size(Walker) =:= 0 -> nil;
only_walker(Walker) when is_map(Walker) -> maps:fold(fun with_option/3, nil, Walker);
only_walker(_) -> error(badarg).


%% Raises `{bad_option, Key}' for what is no option of a walker.
-spec with_option(term(), term(), packed_walker()) -> #walker{}.
with_option(Key, Value, nil) ->
    with_option(Key, Value, #walker{});
with_option(Key, Value, Walker) ->
    try
        walker_option(Key, Value, Walker)
    catch
        error:badarg -> error({bad_option, Key})
    end.


-spec walker_option(term(), term(), #walker{}) -> #walker{}.
walker_option(size, Size, Walker) when is_integer(Size), Size > 0 -> Walker#walker{size = Size};
walker_option(terrain, Table, Walker) -> Walker#walker{terrain = lib_path_pack:table(Table)};
walker_option(penalty, Penalties, Walker) -> Walker#walker{penalty = lib_path_pack:penalties(Penalties)};
walker_option(avoid, Avoided, Walker) ->
    case lib_path_pack:avoided(Avoided) of
        {Cells, <<>>, Crowds} -> Walker#walker{avoided_cells = Cells, avoided_crowds = Crowds};
        {Cells, Areas, Crowds} -> Walker#walker{avoided_cells = Cells, avoided_areas = Areas, avoided_crowds = Crowds}
    end;
walker_option(_, _, _) -> error(badarg).
