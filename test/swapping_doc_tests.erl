%% Compiles the modules in docs/swapping.md, and runs them against hosts like those that it describes.
-module(swapping_doc_tests).

-include_lib("eunit/include/eunit.hrl").


map_module_with_an_id_test() ->
    load("-module(scene_data). -export([size/1, get/3]).\n"
         "size(_) -> {3, 2}.\n"
         "get(cave, 1, 0) -> 1; get(_, _, _) -> 0.\n"),
    SceneMaps = load(snippet("scene_maps")),
    [ ok = SceneMaps:load(MapId) || MapId <- [cave, field] ],
    ?assertEqual({[{0, 0}, {1, 1}, {2, 0}], 2.828}, lib_path:astar_search(cave, 0, 0, 2, 0)),
    ?assertEqual({[{0, 0}, {1, 0}, {2, 0}], 2.0}, lib_path:astar_search(field, 0, 0, 2, 0)),
    [ lib_path:unload_map(MapId) || MapId <- [cave, field] ].


map_module_in_pixels_test() ->
    load("-module(pixel_data). -export([size/0, is_blocked/2]).\n"
         "size() -> {96, 64}.\n"
         "is_blocked(X, Z) -> X div 32 =:= 1 andalso Z < 32.\n"),
    PixelPaths = load(snippet("pixel_paths")),
    ok = PixelPaths:load(town),
    ?assertEqual({[{16, 16}, {48, 48}, {80, 16}], 2.828 * 32}, PixelPaths:find(town, {3, 31.5}, {95, 0})),
    ?assertEqual([], PixelPaths:find(town, {3, 3}, {-1, 3})),
    lib_path:unload_map(town).


snippet(Module) ->
    {ok, Page} = file:read_file(test_support:project_file("docs/swapping.md")),
    {match, [Source]} = re:run(Page, ["(-module\\(", Module, "\\).*?)```"], [dotall, {capture, [1], binary}]),
    Source.


load(Source) ->
    Compile = fun(Dir) ->
                      File = filename:join(Dir, "snippet.erl"),
                      ok = file:write_file(File, Source),
                      compile:file(File, [binary, report, warnings_as_errors])
              end,
    {ok, Module, Beam} = test_support:with_tmp_dir(Compile),
    {module, Module} = code:load_binary(Module, "docs/swapping.md", Beam),
    Module.
