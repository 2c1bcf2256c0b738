%% @private
%% What the option maps of several modules have in common.
-module(lib_path_options).

-export([checked/2, walker/1, only_walker/1]).

-export_type([packed_walker/0]).

%% `nil' is one cell, with nothing to avoid.
-type packed_walker() :: {Size :: pos_integer(), Avoid :: binary()} | nil.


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
walker(Options) when is_map_key(size, Options); is_map_key(avoid, Options) ->
    {only_walker(maps:with([size, avoid], Options)), maps:without([size, avoid], Options)};
walker(Options) ->
    {nil, Options}.


-spec only_walker(lib_path:walker()) -> packed_walker().
only_walker(Walker) when map_size(Walker) =:= 0 ->
    nil;
only_walker(Walker) ->
    Checked = checked(fun walker_option/2, Walker),
    {maps:get(size, Checked, 1), maps:get(avoid, Checked, <<>>)}.


-spec walker_option(size | avoid, pos_integer() | [lib_path:cell()]) -> pos_integer() | binary().
walker_option(size, Size) when is_integer(Size), Size > 0 -> Size;
walker_option(avoid, Cells) -> lib_path_pack:cells(Cells).
