%% @private
%% What the values in a map's source stand for.
-module(lib_path_legend).

-export([new/1, terrain/2]).

-export_type([legend/0]).

%% Strings are binaries here.
-type legend() :: #{term() => lib_path:terrain()}.


%% Raises `badarg' for what is not a terrain, or for a string that has two.
-spec new(#{term() => lib_path:terrain()}) -> legend().
new(Entries) when is_map(Entries) -> maps:fold(fun add/3, #{}, Entries);
new(_) -> error(badarg).


-spec add(term(), lib_path:terrain(), legend()) -> legend().
add(Value, Terrain, Legend) ->
    Key = key(Value),
    case lib_path_pack:terrain(Terrain) =:= lib_path_pack:terrain(maps:get(Key, Legend, Terrain)) of
        true -> Legend#{Key => Terrain};
        false -> error(badarg)
    end.


-spec terrain(term(), legend()) -> lib_path:terrain() | nil.
terrain(Value, Legend) ->
    case {key(Value), Legend} of
        {Key, _} when is_map_key(Key, Legend) -> map_get(Key, Legend);
        {_, #{default := Terrain}} -> Terrain;
        {Integer, _} when is_integer(Integer) -> lib_path_nif:usual_terrain({integer, Integer});
        {<<Character/utf8>>, _} -> lib_path_nif:usual_terrain({character, Character});
        _ -> nil
    end.


-spec key(term()) -> term().
key(Value) ->
    case io_lib:char_list(Value) of
        true -> << <<Character/utf8>> || Character <- Value >>;
        false -> Value
    end.
