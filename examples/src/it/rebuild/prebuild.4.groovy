// A deleted model leaves nothing behind.
def sample = new GroovyClassLoader().parseClass(new File(helper)).newInstance(folder: basedir)
assert sample.file('target/classes/demo/CompiledSpare.weights').exists()
assert sample.file('src/main/java/demo/Spare.java').delete()
